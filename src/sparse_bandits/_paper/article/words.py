"""Select rows of tables, and format their numbers as the article prints them."""

import re
from collections.abc import Iterable
from math import floor, isfinite, log10, nan
from typing import Any, cast

import numpy as np
import pandas as pd

from sparse_bandits._common.rounding import exact, with_margin

Row = dict[str, Any]
Tables = dict[str, pd.DataFrame]
Values = dict[str, Any]

SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
MISSING = "–"


def rows(table: pd.DataFrame, **wanted: object) -> list[Row]:
    records = cast(list[Row], table.to_dict("records"))
    return [row for row in records if all(row[key] == value for key, value in wanted.items())]


def last(table: pd.DataFrame, **wanted: object) -> Row | None:
    """Return the last matching row, or None. The article omits a passage whose row is missing."""
    return next(reversed(rows(table, **wanted)), None)


def interval(row: Row, column: str = "mean") -> tuple[float, float, float]:
    prefix = "" if column == "mean" else f"{column}_"
    return row[column], row[f"{prefix}low"], row[f"{prefix}high"]


def estimate(row: Row | None, column: str = "mean", level: float = nan) -> str:
    if row is None or not isfinite(row[column]):
        return MISSING
    value, low, high = interval(row, column)
    return with_margin(value, (high - low) / 2, level)


def side(row: Row, level: float) -> str:
    """Return on which side of `level` the interval lies. The text picks its wording by this."""
    _, low, high = interval(row)
    return "above" if low > level else "below" if high < level else "unclear"


def rounds(t: float) -> str:
    power = floor(log10(t))
    return "10" + str(power).translate(SUPERSCRIPTS) if t == 10**power > 1000 else exact(t)


def typeset(text: str) -> str:
    """Return the text with typographic quotes and powers of ten."""
    quoted = re.sub(r'"([^"]*)"', r"“\1”", text).replace("'", "\N{RIGHT SINGLE QUOTATION MARK}")
    return re.sub(r"\b1e\d+\b", lambda power: rounds(int(float(power[0]))), quoted)


def roughly(value: float) -> str:
    if not isfinite(value):
        return MISSING
    return np.format_float_positional(value, precision=2, fractional=False, trim="-")


def scientific(value: float) -> str:
    power = floor(log10(value))
    return f"{value / 10**power:.1f} × 10{str(power).translate(SUPERSCRIPTS)}"


def percent(share: float) -> str:
    """Format a share as a percentage, without rounding it to 0% or 100%."""
    if share < 1e-4:  # rounded tables give 0 for a tiny share
        return "under 0.01%"
    return "over 99.9%" if 0.999 < share < 1 else f"{100 * share:.3g}%"


def distinct(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))


def problem_names(table: pd.DataFrame) -> dict[str, str]:
    """Name each problem by s and the gap, as the paper does, or by its label if that is unclear."""
    problems = table.drop_duplicates("problem")
    clear = problems.dropna(subset=["s", "gap"]).drop_duplicates(["s", "gap"], keep=False)
    short = {r["problem"]: f"s = {exact(r['s'])}, Δₛ = {exact(r['gap'])}" for r in rows(clear)}
    return {label: short.get(label, label) for label in problems.problem}
