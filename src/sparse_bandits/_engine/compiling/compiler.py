"""Compiles the loop for one policy and family. Only this module brings in numba.

numba's disk cache notices edits only to the outermost function's file, so that function is named
after a digest of everything that is linked into it.
"""

import hashlib
import marshal
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, cast

import numba
import numpy as np
from filelock import FileLock
from numba.core.dispatcher import Dispatcher

from sparse_bandits._common.digests import digest, file_digest, is_policy_module, value_digest
from sparse_bandits._common.files import write_atomically
from sparse_bandits._engine.compiling import deferral, references
from sparse_bandits._engine.compiling.linker import Linker
from sparse_bandits._engine.loading.definition import Definition
from sparse_bandits._engine.loading.errors import compile_error
from sparse_bandits._engine.playing import batches, loop
from sparse_bandits._engine.state.ranking import Ranking
from sparse_bandits._engine.state.run import Feedback, Ledger, Run, Setup, by_reference
from sparse_bandits._families.family import Family
from sparse_bandits.contract import Game

Kernel = Callable[[Run, int], bool]

# numba has its own versions of what these offer.
NATIVE_PACKAGES = {"builtins", "math", "numba", "numpy", "operator", "random"}
# Without wrappers a function compiles sooner, but only compiled code may call it.
OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
INNER_OPTIONS = OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}
ENTRY_OPTIONS: dict[str, Any] = OPTIONS | {"nogil": True, "_nrt": False}
# These have no slot in them, so a process compiles them once.
SLOT_FREE = (
    "sparse_bandits._families.",
    "sparse_bandits._engine.state.ranking",
    "sparse_bandits._engine.state.pool",
)
# These do enough work to be worth a call, and copying them to each caller slows compiling.
CALLED = {"skip_to_a_block", "draw_block", "normal_from", "walk", "pull_block"}
_SHARED: dict[FunctionType, Any] = {}
_KERNELS: dict[tuple[Definition, Family, bool, np.dtype[Any]], Any] = {}


def compiled(setup: Setup) -> Kernel:
    # These settle the type of a run.
    key = setup.definition, setup.family, setup.batch > 1, setup.told.dtype
    if key not in _KERNELS:
        try:
            _KERNELS[key] = _compile(_entry(*key[:3]), setup.first_run(0))
        except Exception as error:  # numba's refusals have no common class
            raise compile_error(setup.definition, error) from None
    # Called as a whole, numba's function takes up to milliseconds to work out that type each time.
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
    """numba would run whatever machine code its files hold, so they have a checksum of ours."""
    seal, pattern = folder / f"{name}.checksum", f"*{name}*.nb[ic]"

    def checksum() -> bytes:
        return digest({path.name: file_digest(path) for path in folder.glob(pattern)}).encode()

    sealed = seal.read_bytes() if seal.exists() else b""
    if sealed != checksum():
        for path in folder.glob(pattern):
            path.unlink()
    kernel(example, 0)
    if sealed != checksum():
        write_atomically(seal, checksum())


@cache
def _warn_uncached() -> None:
    warnings.warn(
        "compiled code cannot be saved, so each process compiles its policies again; "
        "set NUMBA_CACHE_DIR to a writable folder with free space",
        stacklevel=1,
    )


class CompilingLinker(Linker):
    """Digests the code in memory, not the files, which may have been edited since the import."""

    def __init__(self, definition: Definition, family: Family) -> None:
        super().__init__(definition, family)
        self.digest = hashlib.sha256(np.__version__.encode())
        for file in (__file__, deferral.__file__, references.__file__):
            self.digest.update(Path(file).read_bytes())

    def reaches(self, module: str) -> bool:
        return is_policy_module(module) or module.partition(".")[0] not in NATIVE_PACKAGES

    def finish(self, original: FunctionType, clone: FunctionType) -> Any:
        if original is by_reference:
            return references.address_of
        module = original.__module__
        # The engine allocates nothing, so it can do without reference counts. Policies may.
        counted = not module.startswith(("sparse_bandits._engine.", "sparse_bandits._families"))
        options: dict[str, Any] = INNER_OPTIONS | {"_nrt": counted}
        if not counted:
            options["pipeline_class"] = deferral.DeferringCompiler
        if module.startswith(SLOT_FREE) and original.__name__ in CALLED:
            options["forceinline"] = False
        if not module.startswith("sparse_bandits."):
            options["boundscheck"] = True  # a slip in a new policy must not corrupt the run
        jitted = numba.njit(**options)(clone)
        return _SHARED.setdefault(original, jitted) if module.startswith(SLOT_FREE) else jitted

    def note(self, value: object) -> None:
        if isinstance(value, Dispatcher):
            raise TypeError(
                f"{value.py_func.__name__} is compiled already; leave out its decorator"
            )
        self.digest.update(value_digest(value).encode())

    def note_code(self, function: FunctionType) -> None:
        if function.__code__.co_freevars:
            raise TypeError(f"{function.__qualname__} is a closure")
        # Version 2 of the format does not vary with reference counts.
        self.digest.update(marshal.dumps(function.__code__, 2))
        self.note(function.__defaults__)
