"""Turns a policy's name or file into a module, with one clear message if that fails."""

import ast
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import decode_source
from pathlib import Path
from pkgutil import iter_modules
from types import CodeType, ModuleType
from typing import Any

from sparse_bandits import policies
from sparse_bandits._common.checks import unknown
from sparse_bandits._common.digests import imported_by, is_policy_module

SUFFIX = ".py"
MAX_SOURCE_BYTES = 10**5
# The cache key holds the file's code and values, and these packages' code or versions.
IMPORTABLE = {"numba", "numpy", "sparse_bandits", *sys.stdlib_module_names}


@dataclass(frozen=True)
class Code:
    """A name in the policies folder or, with its text, the name of a file from elsewhere."""

    name: str
    source: str | None = None
    path: str | None = None  # only if it reads its own `__file__`

    def modules(self) -> list[str]:
        """The modules that it is or imports."""
        if self.source is None:
            return [f"{policies.__name__}.{shipped()[self.name]}"]
        return _imports(self.source)


@cache
def _imports(source: str) -> list[str]:
    return sorted(set(imported_by(ast.parse(source), package="")))


def shipped() -> dict[str, str]:
    """The stem of each file in the policies folder, by the policy's name."""
    files = iter_modules(policies.__path__)
    return {file.name.replace("_", "-"): file.name for file in files if file.name[0] != "_"}


def find(name: object) -> Code:
    if not isinstance(name, str | Path):
        raise TypeError(f"policy must be a name such as 'ucb', or a file's path, not {name!r}")
    path = Path(name)
    if isinstance(name, str) and path.suffix.lower() != SUFFIX:
        if name not in shipped():
            raise ValueError(unknown("policy", name, shipped()))
        return Code(name)
    try:
        if path.stat().st_size > MAX_SOURCE_BYTES:
            raise ValueError(f"it is larger than the limit of {MAX_SOURCE_BYTES:,} bytes")
        source = decode_source(path.read_bytes())
        return Code(path.name, source, str(path.absolute()) if "__file__" in source else None)
    except OSError as error:
        raise ValueError(f"cannot read the policy file {path}: {error.strerror}") from None
    except (SyntaxError, UnicodeDecodeError):
        raise ValueError(f"the policy file {path} is not UTF-8 text; save it as UTF-8") from None
    except ValueError as error:
        raise ValueError(f"cannot read the policy file {path}: {error}") from None


def load(code: Code) -> ModuleType:
    """A file from elsewhere is run anew on each call."""
    if code.source is None:
        (module,) = code.modules()
        with _located(f"{module.rpartition('.')[2]}{SUFFIX}"):
            return import_module(module)
    with _located(code.name):
        program = program_of(code)
        foreign = {name.partition(".")[0] for name in code.modules()} - IMPORTABLE
        if foreign:
            raise ImportError(
                f"it imports {min(foreign)}, but a policy is one file, and "
                "may import only the standard library, numpy and sparse_bandits"
            )
        loaded = ModuleType(code.name)
        loaded.__file__ = code.path
        exec(program, vars(loaded))
    return loaded


def program_of(code: Code) -> CodeType:
    return compile(code.source or "", code.name, "exec")


@contextmanager
def _located(file: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the file is the user's own program
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if Path(frame.filename).name == file]
        reason = str(error)
        if isinstance(error, SyntaxError):
            lines, reason = [error.lineno], error.msg
        place = f"{file}, line {lines[-1]}" if lines and lines[-1] else file
        raise ValueError(f"{place}: {type(error).__name__}: {reason}") from None


def refuse_reading_in_play() -> None:
    """From now on, a policy that reads a file once it is loaded gets an error.

    Only plain Python can. What it read would be in no cache key, so an edit would go unseen.
    """

    def watch(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and arguments[2] & os.O_ACCMODE != os.O_WRONLY:
            frames = [frame for frame, _ in traceback.walk_stack(sys._getframe())]
            modules = [str(frame.f_globals.get("__name__")) for frame in frames]
            loading = any(name == __name__ or "importlib" in name for name in modules[1:])
            if any(map(is_policy_module, modules)) and not loading:
                raise RuntimeError(
                    f"it reads {arguments[0]} while it plays, so an edit to that file would not be "
                    "seen; read it once, at the top of the policy's file"
                )

    sys.addaudithook(watch)
