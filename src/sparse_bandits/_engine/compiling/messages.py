"""This module cuts numba's pages of errors down to one reason and one line of the policy."""

import re
from collections.abc import Iterator
from dis import get_instructions
from pathlib import Path
from types import CodeType, FunctionType

from sparse_bandits._common.digests import is_policy_module
from sparse_bandits._engine.loading.errors import NO_THRESHOLD, CompileError
from sparse_bandits._engine.state.run import Setup

# numba gives a location as `File "name", line 3`, `at name (3)` or `from name (3)`.
PLACE = re.compile(r'(?:File "|\bat |\bfrom )([^"\n]+?\.py)(?:", line | \()(\d+)', re.IGNORECASE)
COLOURS = re.compile(r"\x1b\[[\d;]*m")
PREAMBLE = re.compile("Failed in|During|File|-|Overload|With argument|Of which|There are")
LONGEST_REASON = 160


def compile_error(setup: Setup, error: Exception) -> CompileError:
    text = COLOURS.sub("", str(error))
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    lines = [line for line in lines if not PREAMBLE.match(line)] or [type(error).__name__]
    reason = " ".join(lines[: 2 if lines[0].endswith(":") else 1])[:LONGEST_REASON].rstrip(".")
    if isinstance(error, KeyError):
        reason = f"there is no field {reason}; is it missing from Parameters, Memory or NEEDS?"
    if setup.problem.threshold is None and re.search("'(s|threshold)'", text):
        reason += f" ({NO_THRESHOLD})"

    codes = list(_policy_code(setup))
    files = {Path(code.co_filename).name for code in codes}
    places = [(Path(file).name, line) for file, line in PLACE.findall(text)]
    places = [place for place in places if place[0] in files] or list(_uses(codes, reason))
    if not places:
        reason += " (index must return a number, and pick and choose a move such as pull(arm))"
    place = "{}, line {}".format(*places[0]) if places else setup.policy.name
    return CompileError(
        f"{place}: numba cannot compile this: {reason}\nChange it, or run the policy as plain "
        "Python, slowly, with the parameter interpreted=True."
    )


def _policy_code(setup: Setup) -> Iterator[CodeType]:
    """Yield the code of every function in the files that define the policy."""
    for function in vars(setup.definition).values():
        if isinstance(function, FunctionType) and is_policy_module(function.__module__):
            for other in function.__globals__.values():
                if isinstance(other, FunctionType) and other.__module__ == function.__module__:
                    yield other.__code__


def _uses(codes: list[CodeType], reason: str) -> Iterator[tuple[str, int]]:
    """Yield each use of a name that the reason quotes. numba gives no line for a misspelt name."""
    quoted = re.findall(r"'(\w+)'", reason)
    for code in codes:
        for step in get_instructions(code):
            if step.argval in quoted and step.positions and step.positions.lineno:
                yield Path(code.co_filename).name, step.positions.lineno
