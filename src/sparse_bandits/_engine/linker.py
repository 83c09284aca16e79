"""Binds the engine to one policy.

Every Python function that the engine reaches is cloned, with globals in which other functions are
clones too, while `rule` and the CONSTANTS are the policy's. On its own this gives the interpreted
engine.
"""

import sys
from collections.abc import Callable, Iterator
from dis import get_instructions
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeVar, cast

from sparse_bandits.policies import _defaults

F = TypeVar("F", bound=Callable[..., Any])
CONSTANTS = ("HOLDS", "MONOTONE", "SET_COUNT")


class Linker:
    def __init__(self, rule: ModuleType) -> None:
        self._rule = rule
        self._linked: dict[FunctionType, Any] = {}

    def clone(self, function: F) -> F:
        original = cast(FunctionType, function)
        self.note_code(original)
        scope, codes = original.__globals__, list(_nested(original.__code__))
        names = sorted({name for code in codes for name in code.co_names})  # attributes too
        steps = (step for code in codes for step in get_instructions(code))
        used = {step.argval for step in steps if step.opname == "LOAD_GLOBAL"} & scope.keys()
        if original.__module__.startswith(f"{__package__}."):
            # As plain globals, these let the compiler drop the branches that a policy never takes.
            scope = scope | {name: getattr(self._rule, name) for name in CONSTANTS}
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
        if isinstance(value, ModuleType):
            return self._link_module(value, names) if self.reaches(value.__name__) else value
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

    def _link_module(self, module: ModuleType, names: list[str]) -> ModuleType:
        linked, members = ModuleType(module.__name__), vars(module)
        members = vars(self._rule) if module is _defaults else members
        for name in names:
            if name in members:
                others = [other for other in names if other != name]
                setattr(linked, name, self._link(members[name], others))
        return linked


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)
