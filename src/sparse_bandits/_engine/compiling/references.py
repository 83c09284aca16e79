"""This module lets compiled functions pass a run by its address.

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

from sparse_bandits._engine.state.run import Run


class Reference(types.Type):
    """This is the type of a pointer to a named tuple. The tuple must outlive the pointer."""

    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"Reference({target})")

    @property
    def mangling_args(self) -> tuple[str, tuple[Any]]:
        return "Reference", (self.target,)

    def member(self, name: str) -> Any:
        """Return a field's type. The tuples within a run are passed by address too."""
        member = self.target[self.target.fields.index(name)]
        nested = self.target.instance_class is Run and isinstance(member, types.BaseNamedTuple)
        return Reference(member) if nested else member


@register_model(Reference)
class _Address(models.PrimitiveModel):
    def __init__(self, manager: Any, reference: Reference) -> None:
        target = manager.lookup(reference.target).get_value_type()
        super().__init__(manager, reference, target.as_pointer())


@infer_getattr
class _Members(AttributeTemplate):
    key = Reference

    def generic_resolve(self, reference: Reference, name: str) -> Any:  # type: ignore[override]
        return reference.member(name) if name in reference.target.fields else None


@lower_getattr_generic(Reference)
def _read(context: Any, builder: Any, reference: Reference, address: Any, name: str) -> Any:
    place = cgutils.gep_inbounds(builder, address, 0, reference.target.fields.index(name))
    return place if isinstance(reference.member(name), Reference) else builder.load(place)


@intrinsic
def address_of(typing_context: Any, target: Any) -> Any:
    """Copy a tuple to the stack and return its address. The caller must count no references."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return cgutils.alloca_once_value(builder, arguments[0])

    return Reference(target)(target), generate
