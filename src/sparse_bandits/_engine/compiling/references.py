"""Lets compiled functions pass a run by its address.

numba passes a named tuple as all the numbers in it, which for a run are nearly 200, and compiling
that at every call is slow. Once the calls are inlined, the machine code has no address left in it.
"""

# mypy: allow-untyped-calls, allow-untyped-decorators

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_getattr_generic,
    models,
    register_model,
)

from sparse_bandits._engine.state.ranking import Ranking
from sparse_bandits._engine.state.run import Ledger


class Reference(types.Type):
    """To a named tuple, which must outlive it."""

    def __init__(self, whole: Any) -> None:
        self.whole = whole
        super().__init__(f"Reference({whole})")

    @property
    def mangling_args(self) -> tuple[str, tuple[Any]]:
        return "Reference", (self.whole,)

    def member(self, name: str) -> Any:
        """A policy is given its game as the tuple that it is."""
        member = self.whole[self.whole.fields.index(name)]
        is_private = getattr(member, "instance_class", None) in (Ledger, Ranking)
        return Reference(member) if is_private else member


@register_model(Reference)
class _Address(models.PrimitiveModel):
    def __init__(self, manager: Any, reference: Reference) -> None:
        whole = manager.lookup(reference.whole).get_value_type()
        super().__init__(manager, reference, whole.as_pointer())


@infer_getattr
class _Members(AttributeTemplate):
    key = Reference

    def generic_resolve(self, reference: Reference, name: str) -> Any:  # type: ignore[override]
        return reference.member(name) if name in reference.whole.fields else None


@lower_getattr_generic(Reference)
def _read(context: Any, builder: Any, reference: Reference, address: Any, name: str) -> Any:
    place = cgutils.gep_inbounds(builder, address, 0, reference.whole.fields.index(name))
    return place if isinstance(reference.member(name), Reference) else builder.load(place)


@intrinsic
def address_of(typing_context: Any, whole: Any) -> Any:
    """Of a copy on the caller's stack. It counts no references, so the caller must not either."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return cgutils.alloca_once_value(builder, arguments[0])

    return Reference(whole)(whole), generate
