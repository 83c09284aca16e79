"""How a policy can be at fault."""

import re
from collections.abc import Iterator
from dis import get_instructions
from pathlib import Path
from traceback import extract_tb
from types import CodeType, FunctionType

from sparse_bandits._common.digests import is_policy_module
from sparse_bandits._engine.loading.definition import Definition

# numba gives a place as `File "name", line 3`, `at name (3)` or `from name (3)`.
PLACE = re.compile(r'(?:File "|\bat |\bfrom )([^"\n]+?\.py)(?:", line | \()(\d+)', re.IGNORECASE)
COLOURS = re.compile(r"\x1b\[[\d;]*m")
PREAMBLE = (
    "Failed in",
    "During",
    "File",
    "-",
    "Overload",
    "With argument",
    "Of which",
    "There are",
)
LONGEST_REASON = 160


class BadMoveError(ValueError):
    pass


class NaNIndexError(ValueError):
    pass


class CompileError(ValueError):
    pass


def described(error: Exception) -> str:
    """A run's failure in one line, with its place if it lies in an interpreted policy file."""
    frames = [f for f in extract_tb(error.__traceback__) if f.filename == Path(f.filename).name]
    own = [f"{f.filename}, line {f.lineno}: " for f in frames if f.filename.lower().endswith(".py")]
    explained = isinstance(error, ValueError | RuntimeError) and not own
    return str(error) if explained else f"{''.join(own[-1:])}{type(error).__name__}: {error}"


def compile_error(definition: Definition, error: Exception) -> CompileError:
    """numba's pages cut down to the first reason, and the innermost line of the policy's own."""
    text = COLOURS.sub("", str(error))
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    said = [line for line in lines if not line.startswith(PREAMBLE)] or [type(error).__name__]
    reason = " ".join(said[:2] if said[0].endswith(":") else said[:1])[:LONGEST_REASON].rstrip(".")
    if isinstance(error, KeyError):
        reason = f"there is no field {reason}; is it missing from Parameters, Memory or NEEDS?"

    codes = list(_own_code(definition))
    files = {Path(code.co_filename).name for code in codes}
    places = [(Path(file).name, line) for file, line in PLACE.findall(text)]
    places = [place for place in places if place[0] in files] or list(_uses(codes, reason))
    if not places:
        reason += " (index must return a number, and pick and choose a move such as pull(arm))"
    place = "{}, line {}".format(*places[0]) if places else definition.name
    return CompileError(
        f"{place}: numba cannot compile this: {reason}\nChange it, or run the policy as plain "
        "Python, slowly, with the parameter interpreted=True."
    )


def _own_code(definition: Definition) -> Iterator[CodeType]:
    """Every function in the files that give this policy a function."""
    functions = [value for value in vars(definition).values() if isinstance(value, FunctionType)]
    for function in functions:
        if is_policy_module(function.__module__):
            for other in function.__globals__.values():
                if isinstance(other, FunctionType) and other.__module__ == function.__module__:
                    yield other.__code__


def _uses(codes: list[CodeType], reason: str) -> Iterator[tuple[str, int]]:
    """Where a name that the reason quotes is used. numba gives no line for a misspelt one."""
    quoted = re.findall(r"'(\w+)'", reason)
    for code in codes:
        for step in get_instructions(code):
            if step.argval in quoted and step.positions and step.positions.lineno:
                yield Path(code.co_filename).name, step.positions.lineno
