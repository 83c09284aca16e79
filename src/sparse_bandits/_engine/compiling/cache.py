"""This module keeps compiled functions on disk, in numba's cache.

That cache notices edits only to the outermost function's file, so the function must be named after
a digest of everything that is linked into it.
"""

import gc
import warnings
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from filelock import FileLock

from sparse_bandits._common.digests import digest, file_digest
from sparse_bandits._common.files import write_atomically


def load_or_compile(function: FunctionType, arguments: tuple[Any, ...], **options: Any) -> Any:
    """Return a dispatcher that has the function compiled for these types of argument."""
    jitted: Any = numba.njit(**options)(function)
    collecting = gc.isenabled()
    gc.disable()  # numba makes many objects, and collecting them takes a fifth of its time
    try:
        _compile_with_checksum(jitted, arguments)
    except (OSError, RuntimeError) as error:
        if not isinstance(error, OSError) and "no locator available" not in str(error):
            raise
        _warn_uncached()
        if not jitted.signatures:
            jitted = numba.njit(arguments, **options)(function)
    finally:
        if collecting:
            gc.enable()
    return jitted


def is_stored(function: FunctionType) -> bool:
    try:
        return _checksum_file(numba.njit(cache=True)(function)).exists()
    except (OSError, RuntimeError):
        return False


def _checksum_file(jitted: Any) -> Path:
    return Path(jitted.stats.cache_path, f"{jitted.__qualname__}.checksum")


def _compile_with_checksum(jitted: Any, arguments: tuple[Any, ...]) -> None:
    """Verify the cached files by a checksum, since numba would run damaged machine code."""
    jitted.enable_caching()
    file, pattern = _checksum_file(jitted), f"*{jitted.__qualname__}*.nb[ic]"

    def checksum() -> bytes:
        return digest({path.name: file_digest(path) for path in file.parent.glob(pattern)}).encode()

    # Jobs that start together wait for one compilation instead of each making its own.
    with FileLock(file.with_suffix(".lock")):
        stored = file.read_bytes() if file.exists() else b""
        if stored != checksum():
            for path in file.parent.glob(pattern):
                path.unlink()
        jitted.compile(arguments)
        if stored != checksum():
            write_atomically(file, checksum())


@cache
def _warn_uncached() -> None:
    warnings.warn(
        "compiled code cannot be saved, so each process compiles its policies again; "
        "set NUMBA_CACHE_DIR to a writable folder with free space",
        stacklevel=1,
    )
