"""Compiles the loop for one policy. This is the only module that imports numba.

numba's disk cache notices edits only to the outermost function's file, so that function is named
after a digest of everything that is linked into it.
"""

import hashlib
import marshal
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, cast

import numba
import numpy as np
from filelock import FileLock
from numba.core.dispatcher import Dispatcher

from sparse_bandits._engine import loop
from sparse_bandits._engine.errors import compile_error
from sparse_bandits._engine.linker import Linker
from sparse_bandits._engine.state import Ledger, Run
from sparse_bandits._ranking import Ranking
from sparse_bandits.contract import Game

Kernel = Callable[[Run, int], bool]

# numba has its own versions of what these offer.
NATIVE_PACKAGES = {"builtins", "math", "numba", "numpy", "operator", "random"}
# The engine allocates nothing, so it can do without reference counts. Policies may allocate.
UNCOUNTED = ("sparse_bandits._", "sparse_bandits.policies._evidence")
# Without wrappers a function compiles sooner, but only compiled code may call it.
OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
INNER_OPTIONS = OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}
ENTRY_OPTIONS: dict[str, Any] = OPTIONS | {"cache": True, "nogil": True, "_nrt": False}
# These have the same code and types under every policy, so a process compiles them once.
RULE_FREE = tuple(
    f"sparse_bandits.{module}"
    for module in ("_rewards", "_normal", "_families", "_ranking", "_engine.tournament")
)
# These do enough work to be worth a call, and copying them to each caller slows compiling.
CALLED = {"skip_to_a_block", "draw_block", "normal_from", "walk", "narrow"}
_SHARED: dict[FunctionType, Any] = {}


def compiled(rule: ModuleType, example: Run) -> Kernel:
    try:
        kernel = _kernel(rule)
        if not kernel.signatures:
            # Jobs that start together wait for one compilation instead of each making its own.
            with FileLock(Path(kernel.stats.cache_path) / f"{kernel.py_func.__qualname__}.lock"):
                kernel(example, 0)
    except OSError:
        raise
    except Exception as error:  # numba's refusals have no common class
        raise compile_error(rule, error) from None
    return cast(Kernel, kernel)


@cache
def _kernel(rule: ModuleType) -> Any:
    linker = _Compiling(rule)
    entry = linker.clone(loop.play)
    for argument_type in (Run, Game, Ledger, Ranking):
        linker.note(argument_type)
    entry.__qualname__ = f"play_{linker.digest.hexdigest()[:24]}"
    return numba.njit(**ENTRY_OPTIONS)(entry)


class _Compiling(Linker):
    """Digests the code in memory, not the files, which may have been edited since the import."""

    def __init__(self, rule: ModuleType) -> None:
        super().__init__(rule)
        self.digest = hashlib.sha256(Path(__file__).read_bytes() + np.__version__.encode())

    def reaches(self, module: str) -> bool:
        return module.endswith(".py") or module.partition(".")[0] not in NATIVE_PACKAGES

    def finish(self, original: FunctionType, clone: FunctionType) -> Any:
        module = original.__module__
        options: dict[str, Any] = INNER_OPTIONS | {"_nrt": not module.startswith(UNCOUNTED)}
        if module.startswith(RULE_FREE) and original.__name__ in CALLED:
            options["forceinline"] = False
        if not module.startswith("sparse_bandits."):
            options["boundscheck"] = True  # a slip in a new policy must not corrupt the run
        jitted = numba.njit(**options)(clone)
        return _SHARED.setdefault(original, jitted) if module.startswith(RULE_FREE) else jitted

    def note(self, value: object) -> None:
        if isinstance(value, np.ndarray):
            value = (value.dtype, value.shape, value.tobytes())
        elif isinstance(value, Dispatcher):
            raise TypeError(
                f"{value.py_func.__name__} is compiled already; leave out its decorator"
            )
        elif callable(value):
            # A function's repr has an address in it, and a named tuple's lacks its fields.
            value = (getattr(value, "__name__", value), getattr(value, "_fields", None))
        self.digest.update(repr(value).encode())

    def note_code(self, function: FunctionType) -> None:
        if function.__code__.co_freevars:
            raise TypeError(f"{function.__qualname__} is a closure")
        # Version 2 of the format does not vary with reference counts.
        self.digest.update(marshal.dumps(function.__code__, 2))
        self.note(function.__defaults__)
