"""Snakemake reads {a} and <b> in a path as variables, and a study's name may contain either."""

import re
from collections.abc import Iterable

MARKUP = re.compile("[{<]")


def one_of(names: Iterable[str]) -> str:
    """Return a wildcard constraint for these names, with no brace or comma for Snakemake to see."""
    patterns = (re.sub(r"[^\w-]", lambda sign: f"\\U{ord(sign[0]):08x}", name) for name in names)
    return "|".join(patterns) or "(?!)"
