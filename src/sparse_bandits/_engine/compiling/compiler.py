"""This module compiles the loop for one policy and family. Importing it imports numba.

numba's disk cache notices edits only to the outermost function's file, so that function is named
after a digest of everything that is linked into it.
"""

# mypy: allow-untyped-calls

import hashlib
import marshal
import warnings
from collections.abc import Callable
from dis import get_instructions
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, cast

import numba
import numpy as np
from filelock import FileLock
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher

from sparse_bandits._common.digests import digest, file_digest, value_digest
from sparse_bandits._common.files import write_atomically
from sparse_bandits._engine.compiling import deferral, references
from sparse_bandits._engine.compiling.linker import Linker, Role
from sparse_bandits._engine.compiling.messages import compile_error
from sparse_bandits._engine.loading.code import SOURCE, is_ours
from sparse_bandits._engine.loading.definition import Definition
from sparse_bandits._engine.playing import batches, loop
from sparse_bandits._engine.state.ranking import Ranking
from sparse_bandits._engine.state.run import Feedback, Ledger, Run, Setup, by_reference
from sparse_bandits._families.family import Family
from sparse_bandits.contract import Game

Kernel = Callable[[Run, int], bool]

# numba has its own versions of the functions in these packages.
NATIVE_PACKAGES = {"builtins", "math", "numba", "numpy", "operator", "random"}
# Without wrappers a function compiles sooner, but only compiled code may call it.
OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
INNER_OPTIONS = OPTIONS | {"nopython": True, "forceinline": True, "no_cpython_wrapper": True}
ENTRY_OPTIONS: dict[str, Any] = OPTIONS | {"nogil": True, "_nrt": False}
_SHARED: dict[tuple[object, ...], Any] = {}
_KERNELS: dict[tuple[Definition, Family, bool, np.dtype[Any]], Any] = {}


def compiled(setup: Setup) -> Kernel:
    """Return the compiled loop, which takes a run and a number of decisions to make."""
    key = setup.definition, setup.family, setup.batch > 1, setup.told.dtype
    if key not in _KERNELS:
        try:
            _KERNELS[key] = _compile(_entry(*key[:3]), setup.first_run(0))
        except Exception as error:  # numba's errors have no common base class
            raise compile_error(setup, error) from None
    # The key fixes a run's type, which numba's dispatcher would spend milliseconds on in each call.
    return cast(Kernel, _KERNELS[key].get_overload(*_KERNELS[key].signatures))


def _entry(definition: Definition, family: Family, batched: bool) -> Kernel:
    linker = CompilingLinker(definition, family)
    entry = linker.clone(batches.play if batched else loop.play)
    linker.note((Run, Game, Ledger, Ranking, Feedback))
    entry.__qualname__ = f"play_{linker.digest.hexdigest()[:24]}"
    return entry


def _compile(entry: Kernel, example: Run) -> Kernel:
    kernel: Any = numba.njit(**ENTRY_OPTIONS)(entry)
    try:
        kernel.enable_caching()
        folder = Path(kernel.stats.cache_path)
        # Jobs that start together wait for one compilation instead of each making its own.
        with FileLock(folder / f"{entry.__qualname__}.lock"):
            _load_or_compile(kernel, example, folder, entry.__qualname__)
    except (OSError, RuntimeError) as error:
        if not isinstance(error, OSError) and "no locator available" not in str(error):
            raise
        _warn_uncached()
        if not kernel.signatures:
            kernel = numba.njit(**ENTRY_OPTIONS)(entry)
            kernel(example, 0)
    return kernel  # type: ignore[no-any-return]


def _load_or_compile(kernel: Kernel, example: Run, folder: Path, name: str) -> None:
    """Verify the cached files by a checksum, since numba would run damaged machine code."""
    checksum_file, pattern = folder / f"{name}.checksum", f"*{name}*.nb[ic]"

    def checksum() -> bytes:
        return digest({path.name: file_digest(path) for path in folder.glob(pattern)}).encode()

    stored = checksum_file.read_bytes() if checksum_file.exists() else b""
    if stored != checksum():
        for path in folder.glob(pattern):
            path.unlink()
    kernel(example, 0)
    if stored != checksum():
        write_atomically(checksum_file, checksum())


@cache
def _warn_uncached() -> None:
    warnings.warn(
        "compiled code cannot be saved, so each process compiles its policies again; "
        "set NUMBA_CACHE_DIR to a writable folder with free space",
        stacklevel=1,
    )


def options_for(function: FunctionType, role: Role) -> dict[str, Any]:
    """Return numba's options for a function that the loop calls."""
    options = INNER_OPTIONS | {"_nrt": role == "policy"}  # only a policy may allocate arrays
    if role == "family" and any("BACKWARD" in step.opname for step in get_instructions(function)):
        options["forceinline"] = False  # a loop is worth a call, and its copies slow compiling
    if not is_ours(function.__globals__):
        options["boundscheck"] = True  # a mistake in a user's policy must not corrupt the run
    return options


class _ExactDispatcher(CPUDispatcher):
    """numba would warn on seeing versions for other kernels, whose records have fewer fields."""

    def get_call_template(self, args: Any, kws: Any) -> Any:
        template, signature, args, kws = super().get_call_template(args, kws)
        template.cases = [self.overloads[tuple(args)].signature]  # type: ignore[attr-defined]
        return template, signature, args, kws


class CompilingLinker(Linker):
    """This linker digests the code in memory, since files may have been edited after import."""

    def __init__(self, definition: Definition, family: Family) -> None:
        super().__init__(definition, family)
        self.digest = hashlib.sha256(np.__version__.encode())
        for file in (__file__, deferral.__file__, references.__file__):
            self.digest.update(Path(file).read_bytes())

    def reaches(self, scope: dict[str, Any]) -> bool:
        return SOURCE in scope or scope.get("__name__", "").partition(".")[0] not in NATIVE_PACKAGES

    def finish(self, original: FunctionType, clone: FunctionType, role: Role) -> Any:
        if original is by_reference:
            return references.address_of
        options = options_for(original, role)
        self.note((role, options))
        pipeline = Compiler if role == "policy" else deferral.DeferringCompiler
        jitted = _ExactDispatcher(clone, {}, options, pipeline)
        # Clones with the very same globals are the same code, so a process compiles them once.
        key = original, options["forceinline"], *map(id, clone.__globals__.values())
        return jitted if role == "policy" else _SHARED.setdefault(key, jitted)

    def note(self, value: object) -> None:
        if isinstance(value, CPUDispatcher):
            raise TypeError(
                f"{value.py_func.__name__} is compiled already; leave out its decorator"
            )
        self.digest.update(value_digest(value).encode())

    def note_code(self, function: FunctionType) -> None:
        if function.__code__.co_freevars:
            raise TypeError(f"{function.__qualname__} is a closure")
        # Version 2 of marshal's format does not vary with reference counts.
        self.digest.update(marshal.dumps(function.__code__, 2))
        self.note(function.__defaults__)
