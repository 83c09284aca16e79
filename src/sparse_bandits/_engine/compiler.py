"""Compiles the loop for one policy. This is the only module that imports numba.

Every Python function that the loop reaches is cloned, with globals in which other functions are
clones too and `rule` is the policy. numba's disk cache notices edits only to the outermost
function's file, so that function is named after a digest of everything cloned.
"""

import hashlib
import marshal
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, cast

import numba
import numpy as np
from filelock import FileLock

from sparse_bandits._engine import loop
from sparse_bandits._engine.state import Ledger, Run
from sparse_bandits.policies import _defaults
from sparse_bandits.policies._contract import Game
from sparse_bandits.policies._registry import declared

Kernel = Callable[[Run, int], bool]

# numba has its own versions of what these offer.
NATIVE_PACKAGES = {"builtins", "math", "numba", "numpy", "operator"}
# The engine allocates nothing, so it can do without reference counts. Policies may allocate.
UNCOUNTED = ("sparse_bandits._engine", "sparse_bandits._rewards", "sparse_bandits._normal")
# Without wrappers a function compiles sooner, but only compiled code may call it.
INNER_OPTIONS: dict[str, Any] = {
    "forceinline": True,
    "error_model": "numpy",
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}


def compiled(policy: ModuleType, example: Run) -> Kernel:
    kernel = _kernel(policy)
    if not kernel.signatures:
        # Jobs that start together wait for one compilation instead of each making its own.
        with FileLock(Path(kernel.stats.cache_path) / f"{kernel.py_func.__qualname__}.lock"):
            kernel(example, 0)
    return cast(Kernel, kernel)


def _entry(run: Run, decisions: int) -> bool:
    return loop.play(run, decisions)


@cache
def _kernel(policy: ModuleType) -> Any:
    linker = _Linker(policy)
    entry = linker.clone(cast(FunctionType, _entry))
    for argument_type in (Run, Game, Ledger):
        linker.note(argument_type)
    entry.__qualname__ = f"play_{linker.digest.hexdigest()[:24]}"
    return numba.njit(cache=True, nogil=True)(entry)


class _Linker:
    """Digests the code in memory, not the files, which may have been edited since the import."""

    def __init__(self, policy: ModuleType) -> None:
        self.policy = policy
        self.digest = hashlib.sha256(Path(__file__).read_bytes() + np.__version__.encode())
        self._jitted: dict[FunctionType, Any] = {}

    def clone(self, function: FunctionType) -> FunctionType:
        code = function.__code__
        if code.co_freevars:
            raise TypeError(f"{function.__qualname__} is a closure; a policy cannot call one")
        # Version 2 of the format does not vary with reference counts.
        self.digest.update(marshal.dumps(code, 2))
        self.note(function.__defaults__)
        names, scope = sorted(set(_names_in(code))), function.__globals__
        linked = {name: self._link(scope[name], names) for name in names if name in scope}
        linked["__name__"] = function.__module__
        return FunctionType(code, linked, function.__name__, function.__defaults__)

    def note(self, value: object) -> None:
        if isinstance(value, np.ndarray):
            value = (value.dtype, value.shape, value.tobytes())
        elif callable(value):
            # A function's repr has an address in it, and a named tuple's lacks its fields.
            value = (getattr(value, "__name__", value), getattr(value, "_fields", None))
        self.digest.update(repr(value).encode())

    def _link(self, value: Any, names: list[str]) -> Any:
        if isinstance(value, ModuleType):
            return value if _is_native(value.__name__) else self._link_module(value, names)
        if isinstance(value, FunctionType) and not _is_native(value.__module__):
            return self._jit(value)
        self.note(value)
        return value

    def _link_module(self, module: ModuleType, names: list[str]) -> ModuleType:
        linked = ModuleType(module.__name__)
        for name in names:
            if hasattr(module, name):
                value = declared(self.policy, name) if module is _defaults else vars(module)[name]
                others = [other for other in names if other != name]
                setattr(linked, name, self._link(value, others))
        return linked

    def _jit(self, function: FunctionType) -> Any:
        if function not in self._jitted:
            counted = not function.__module__.startswith(UNCOUNTED)
            options: dict[str, Any] = INNER_OPTIONS | {"_nrt": counted}
            self._jitted[function] = numba.njit(**options)(self.clone(function))
        self.note((function.__module__, function.__qualname__))
        return self._jitted[function]


def _is_native(module_name: str) -> bool:
    return module_name.partition(".")[0] in NATIVE_PACKAGES


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)
