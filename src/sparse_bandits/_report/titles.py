"""Short titles for a study's problems: what they share is said once."""

import re
from collections.abc import Sequence

from sparse_bandits._report.style import literal

SYMBOLS = {
    "d": "d",
    "s": "s",
    "best": r"\mu_1",
    "gap": r"\Delta_s",
    "sigma": r"\sigma",
    "threshold": r"\tau",
}


def split_titles(labels: Sequence[str]) -> tuple[str, list[str]]:
    """The part common to these problem labels, and the rest of each, in the paper's symbols."""
    parts = [label.split(", ") for label in labels]
    common = [part for part in parts[0] if all(part in other for other in parts)]
    rests = [[part for part in own if part not in common] for own in parts]
    return _title(common), [_title(rest) for rest in rests]


def _title(parts: list[str]) -> str:
    lines = [", ".join(map(_symbolic, parts[i : i + 2])) for i in range(0, len(parts), 2)]
    return ",\n".join(lines)


def _symbolic(part: str) -> str:
    setting = re.fullmatch(r"(\w+)=([-+.\de]+)", part)
    if setting and setting[1] in SYMBOLS:
        return f"${SYMBOLS[setting[1]]}$ = {setting[2]}"
    return literal(part)
