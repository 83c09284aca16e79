"""A claim's cases as a small drawing: each value against the range that the claim needs.

It is SVG from a template, since Matplotlib would take seconds over the audit's hundred.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from sparse_bandits._common.rounding import exact
from sparse_bandits._families.family import Floats
from sparse_bandits._report.markup import render

LEFT, RIGHT, TOP, BOTTOM = 62, 316, 6, 126  # the frame, in pixels
PADDING = 10  # between the frame and the extreme values
WIDE_RANGE = 100  # the ratio of extremes from which the scale is logarithmic
TICK_HEIGHT = 13


def case_plot(cases: pd.DataFrame) -> str:
    """Cases are in order of what they need, and then of their value."""
    rows = cases.dropna(subset="value").sort_values(["least", "most", "value"], kind="stable")
    numbers = rows[["value", "low", "high", "least", "most"]].to_numpy(float)
    finite = numbers[np.isfinite(numbers)]
    if not len(finite):
        return ""
    truths = not rows.quantity.any()
    low, high = (0, 1) if truths else (finite.min(), finite.max())
    logarithmic = 0 < WIDE_RANGE * low < high
    height = _scale(low, high, logarithmic)

    edges = np.linspace(LEFT, RIGHT, len(rows) + 1)
    x = ((edges[:-1] + edges[1:]) / 2).round().astype(int)
    value, under, over, least, most = height(np.where(np.isnan(numbers), low, numbers)).T
    bands = zip(np.floor(edges[:-1]), np.ceil(edges[1:]), least + 2, most - 2, strict=True)
    marks: dict[str, dict[str, None]] = {}  # many cases fall on one pixel
    for status, at, y in zip(rows.status, x, value, strict=True):
        marks.setdefault(status, {})[f"M{at} {y}h0"] = None
    bars = (f"M{at} {a}V{b}" for at, a, b in zip(x, under, over, strict=True) if a > b)

    limits = [limit for _, limit in rows[["least", "most"]].items() if limit.nunique() == 1]
    ticks: dict[int, str] = {}
    for tick in (*(limit.iloc[0] for limit in limits), low, high):
        y = int(height(np.array(tick, float)))
        if np.isfinite(tick) and all(abs(y - other) >= TICK_HEIGHT for other in ticks):
            ticks[y] = ("true" if tick else "false") if truths else exact(float(f"{tick:.3g}"))
    return render(
        "case_plot.html",
        frame=(LEFT, RIGHT, TOP, BOTTOM),
        needed="".join(dict.fromkeys(f"M{a:g} {c}H{b:g}V{d}H{a:g}z" for a, b, c, d in bands)),
        bars="".join(dict.fromkeys(bars)),
        marks={status: "".join(its) for status, its in marks.items()},
        ticks=ticks,
        counts=rows.status.value_counts().to_dict(),
        logarithmic=logarithmic,
    )


def _scale(low: float, high: float, logarithmic: bool) -> Callable[[Floats], Floats]:
    """From values to pixels. What is infinite goes to the frame."""

    def height(values: Floats) -> Floats:
        inside = np.clip(values, low, high)
        if logarithmic:
            share = np.log(inside / low) / np.log(high / low)
        else:
            share = (inside - low) / (high - low) if not np.isclose(low, high, 1e-5, 0) else 0.5
        pixels = BOTTOM - PADDING - share * (BOTTOM - TOP - 2 * PADDING)
        at_frame = np.where(values > 0, TOP, BOTTOM)
        return np.where(np.isinf(values), at_frame, pixels).round().astype(int)

    return height
