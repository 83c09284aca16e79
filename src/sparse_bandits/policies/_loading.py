"""Turns a policy's name or file into a module, with one clear message if that fails."""

import ast
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from importlib.util import decode_source
from pathlib import Path
from pkgutil import iter_modules
from types import ModuleType

from sparse_bandits import policies
from sparse_bandits._checks import unknown
from sparse_bandits._digests import imported_by

SUFFIX = ".py"
MAX_SOURCE_BYTES = 10**5
# The cache key holds the file's text and these packages' code or versions, and nothing else.
IMPORTABLE = {"numba", "numpy", "sparse_bandits", *sys.stdlib_module_names}


@dataclass(frozen=True)
class Code:
    """A name in the policies folder or, with its text, the name of a file from elsewhere."""

    name: str
    source: str | None = None

    def modules(self) -> list[str]:
        """The modules that it is or imports."""
        if self.source is None:
            return [f"{policies.__name__}.{shipped()[self.name]}"]
        return sorted(set(imported_by(ast.parse(self.source), package="")))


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
        return Code(path.name, decode_source(path.read_bytes()))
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
        program = compile(code.source, code.name, "exec")
        foreign = {name.partition(".")[0] for name in code.modules()} - IMPORTABLE
        if foreign:
            raise ImportError(
                f"it imports {min(foreign)}, but a policy is one file, and "
                "may import only the standard library, numpy and sparse_bandits"
            )
        loaded = ModuleType(code.name)
        exec(program, vars(loaded))
    return loaded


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
