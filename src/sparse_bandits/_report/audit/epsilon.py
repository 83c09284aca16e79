"""Theorem 3's bound as epsilon varies, and what SparseUCB pays for the same threshold."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from sparse_bandits._audit.roles import SPARSE_UCB
from sparse_bandits._report import style
from sparse_bandits._report.audit import _parts

PRINTED = "Theorem 3 as printed"
LINES: dict[str, dict[str, Any]] = {
    "lai_robbins": {"color": style.GREY, "linewidth": 1, "label": "Lai-Robbins"},
    # No line, as it jumps where its test turns.
    "printed_lower_bound": _parts.AS_PRINTED | {"linestyle": "", "marker": "x", "label": PRINTED},
    "lower_bound": style.LOWER_BOUND | {"marker": ".", "ms": 4, "label": "exact lower bound"},
}


def draw(threshold_slopes: pd.DataFrame) -> Figure:
    own = threshold_slopes[threshold_slopes.policy == SPARSE_UCB]
    families = own.groupby(["d", "s", "best", "gap", "sigma"], sort=False)
    shown = [rows.sort_values("epsilon") for _, rows in families][: _parts.COLUMNS]
    figure = Figure(figsize=(style.WIDTH, 4.9))
    grid = figure.subplots(2, len(shown), sharex="col", squeeze=False)
    for (top, bottom), rows in zip(grid.T, shown, strict=True):
        first = rows.iloc[0]
        top.set_title(
            f"$d$ = {first.d}, $s$ = {first.s},\n"
            rf"$\mu_1$ = {first.best:g}, $\Delta_s$ = {first.gap:g}"
        )
        for column, line in LINES.items():
            top.plot(rows.epsilon, rows[column], **line)
        top.set_ylim(bottom=0)
        _parts.points(bottom, rows.epsilon, rows, SPARSE_UCB)
        bottom.plot(rows.epsilon, rows.lower_bound, **LINES["lower_bound"])
        bottom.set(xlabel=r"$\varepsilon$", xlim=(0, None), yscale="log")
    grid[0, 0].set_ylabel(r"constant in front of $\log T$")
    grid[1, 0].set_ylabel("the same, on a log scale")
    slope = style.PAPER_POLICIES[SPARSE_UCB] | {"label": "SparseUCB's late slope"}
    _parts.legend(figure, [*LINES.values(), slope], columns=2)
    return figure
