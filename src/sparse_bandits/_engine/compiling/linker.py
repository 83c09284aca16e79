"""Binds the engine to one policy and one family of rewards.

The engine is written against slots. Linking clones every Python function that it reaches,
with globals in which other functions are clones too and each slot is filled. Run as they are, the
clones are the interpreted engine; `compiler` hands them to numba.
"""

import sys
from collections.abc import Callable
from dis import get_instructions
from types import FunctionType, ModuleType
from typing import Any, TypeVar, cast

from sparse_bandits._common.digests import nested_code
from sparse_bandits._engine.loading.definition import Definition
from sparse_bandits._engine.state.slots import Slot, family
from sparse_bandits._families import family_of
from sparse_bandits._families.family import Family

F = TypeVar("F", bound=Callable[..., Any])


def _the_family(code: int) -> Family:
    return family


class Linker:
    def __init__(self, definition: Definition, rewards: Family) -> None:
        self._definition, self._family = definition, rewards
        self._linked: dict[FunctionType, Any] = {}

    def clone(self, function: F, attributes: tuple[str, ...] = ()) -> F:
        original = cast(FunctionType, function)
        self.note_code(original)
        scope, codes = original.__globals__, list(nested_code(original.__code__))
        names = sorted({*attributes, *(name for code in codes for name in code.co_names)})
        steps = (step for code in codes for step in get_instructions(code))
        used = {step.argval for step in steps if step.opname == "LOAD_GLOBAL"} & scope.keys()
        linked = {name: self._link(scope[name], names) for name in sorted(used)}
        # numba's cache imports this module, which for a user's file cannot be done.
        linked["__name__"] = original.__module__ if original.__module__ in sys.modules else __name__
        clone = FunctionType(original.__code__, linked, original.__name__, original.__defaults__)
        return cast(F, clone)

    def reaches(self, module: str) -> bool:
        """Whether this module's functions are cloned."""
        return module.startswith("sparse_bandits")

    def finish(self, original: FunctionType, clone: FunctionType) -> Any:
        return clone

    def note(self, value: object) -> None:
        """Sees each value that the clones depend on."""

    def note_code(self, function: FunctionType) -> None:
        """Sees each function before it is cloned."""

    def _link(self, value: Any, names: list[str]) -> Any:
        """`names` has the attributes that may be asked of the value."""
        if isinstance(value, Slot):
            value = value.fill(self._definition, self._family)
        if value is family_of:
            return self.finish(
                cast(Any, _the_family), cast(Any, self.clone(_the_family, tuple(names)))
            )
        if isinstance(value, Definition | Family):
            return self._link_members(type(value).__name__, vars(value), names)
        if isinstance(value, ModuleType) and self.reaches(value.__name__):
            return self._link_members(value.__name__, vars(value), names)
        if isinstance(value, FunctionType) and self.reaches(value.__module__):
            if value not in self._linked:
                self._linked[value] = None
                self._linked[value] = self.finish(value, self.clone(value))
            if self._linked[value] is None:
                raise RecursionError(f"{value.__name__} calls itself")
            self.note((value.__module__, value.__qualname__))
            return self._linked[value]
        self.note(value)
        return value

    def _link_members(self, title: str, members: dict[str, Any], names: list[str]) -> ModuleType:
        """As a module, which is the one kind of namespace that numba reads."""
        linked = ModuleType(title)
        for name in names:
            if name in members:
                others = [other for other in names if other != name]
                setattr(linked, name, self._link(members[name], others))
        return linked
