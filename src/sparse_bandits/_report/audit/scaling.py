"""Regret against d and against s, whole and in its two terms."""

import pandas as pd
from matplotlib.figure import Figure

from sparse_bandits._report import style
from sparse_bandits._report.audit import _parts

TITLES = {
    "whole": "all of the regret",
    "log T": r"the $\log T$ term",
    "additive": "the additive term",
}


def draw(terms: pd.DataFrame, term_exponents: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(style.WIDTH, 5.3))
    grid = figure.subplots(2, 3, sharey="row")
    for row, axis, fixed in zip(grid, "ds", "sd", strict=True):
        for axes, (term, title) in zip(row, TITLES.items(), strict=True):
            rows, exponents = (
                table[(table.axis == axis) & (table.term == term)]
                for table in (terms, term_exponents)
            )
            for policy, curve in rows.groupby("policy", sort=False):
                _parts.points(axes, curve[axis], curve, str(policy))
            axes.set_title(f"{title}\n{_parts.exponents_text(exponents)}")
            axes.set(xlabel=f"${axis}$, with ${fixed}$ = {rows[fixed].iloc[0]}", xlim=(0, None))
        row[0].set_ylabel(style.REGRET)
    first = terms.iloc[0]
    figure.suptitle(
        rf"$T = {_parts.power_of_ten(first.t)}$, $\mu_1$ = {first.best:g}, $\Delta_s$ = "
        f"{first.gap:g}; mean of {first.runs} runs; titles give exponents in $d$ and in $s - 1$",
        fontsize="medium",
    )
    _parts.legend(figure, style.PAPER_POLICIES.values())
    return figure
