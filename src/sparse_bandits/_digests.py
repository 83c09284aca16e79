"""Cache keys: digests of values, of source files with all that they import, and of versions."""

import ast
import hashlib
import json
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from importlib.util import resolve_name
from pathlib import Path

PACKAGE = Path(__file__).parent


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:20]


def file_digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@cache
def code_digest(modules: tuple[str, ...], libraries: tuple[str, ...]) -> str:
    """Changes when these modules, any module of ours that they import, or a library changes."""
    files = {name: file_digest(path) for name, path in sources_of(*modules).items()}
    return digest(files, {library: version(library) for library in libraries})


def sources_of(*modules: str) -> dict[str, Path]:
    """Found by parsing, so that planning imports neither numba nor Matplotlib."""
    found: dict[str, Path] = {}
    waiting = list(modules)
    while waiting:
        name = waiting.pop()
        if name not in found and (path := _file_of(name)):
            found[name] = path
            waiting.extend(_imports(name, path))
    return found


def _file_of(module: str) -> Path | None:
    top, *parts = module.split(".")
    base = PACKAGE.joinpath(*parts)
    candidates = (base / "__init__.py", base.with_suffix(".py")) if top == __package__ else ()
    return next((path for path in candidates if path.is_file()), None)


def _imports(module: str, path: Path) -> Iterator[str]:
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    return imported_by(ast.parse(path.read_bytes(), path), package)


def imported_by(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                submodule = f"{origin}.{alias.name}"
                yield submodule if _file_of(submodule) else origin
