"""Snakemake does not see edits to imported code, so each rule has its digest as a parameter."""

import ast
import json
from functools import cache
from pathlib import Path

from sparse_bandits._common.digests import code_digest, digest, imported_by, text_digest

LIBRARIES = (
    *("matplotlib", "numpy", "pandas", "scipy"),
    *("jinja2", "latex2mathml", "nbconvert", "papermill", "typst"),
)


@cache
def digest_of_code(file: Path, modules: tuple[str, ...] = ()) -> str:
    """Return a digest of a script or notebook, the modules it imports and the library versions."""
    text = code = file.read_text("utf-8")
    if file.suffix == ".ipynb":
        cells = (cell for cell in json.loads(text)["cells"] if cell["cell_type"] == "code")
        lines = "\n".join("".join(cell["source"]) for cell in cells).splitlines()
        code = "\n".join(line for line in lines if not line.lstrip().startswith(("%", "!")))
    else:
        text = text_digest(text)
    imported = {*modules, *imported_by(ast.parse(code, file), "")}
    return digest(text, code_digest(tuple(sorted(imported)), LIBRARIES))
