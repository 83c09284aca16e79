"""This module plots a claim's cases: each value against the range that the claim needs.

The plot is SVG from a template, because Matplotlib would take seconds over a hundred of them.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from sparse_bandits._common.rounding import exact
from sparse_bandits._families.family import Floats
from sparse_bandits._paper.figures.cases import WIDE_RANGE
from sparse_bandits._report.markup import templates

LEFT, RIGHT, TOP, BOTTOM = 62, 316, 6, 126  # the frame, in pixels
PADDING = 10  # between the frame and the extreme values
TICK_HEIGHT = 13


def case_plot(cases: pd.DataFrame) -> str:
    """Return the plot as SVG, with the cases sorted by their needed range and then by value."""
    rows = cases.dropna(subset="value").sort_values(["least", "most", "value"], kind="stable")
    numbers = rows[["value", "low", "high", "least", "most"]].to_numpy(float)
    finite = numbers[np.isfinite(numbers)]
    if not len(finite):
        return ""
    boolean = not rows.quantity.any()
    low, high = (0, 1) if boolean else (finite.min(), finite.max())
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
            ticks[y] = ("true" if tick else "false") if boolean else exact(float(f"{tick:.3g}"))
    template = templates(__package__).get_template("case_plot.html")
    return template.render(
        frame=(LEFT, RIGHT, TOP, BOTTOM),
        needed="".join(dict.fromkeys(f"M{a:g} {c}H{b:g}V{d}H{a:g}z" for a, b, c, d in bands)),
        bars="".join(dict.fromkeys(bars)),
        marks={status: "".join(dots) for status, dots in marks.items()},
        ticks=ticks,
        counts=rows.status.value_counts().to_dict(),
        logarithmic=logarithmic,
    )


def _scale(low: float, high: float, logarithmic: bool) -> Callable[[Floats], Floats]:
    """Return a function from values to pixel heights. It puts infinite values on the frame."""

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
