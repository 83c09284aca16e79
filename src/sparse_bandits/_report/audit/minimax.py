"""Regret across the scales, and its worst against d and s, without and with a floor on mu_1."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from sparse_bandits._audit.roles import SPARSE_UCB
from sparse_bandits._report import style
from sparse_bandits._report.audit import _parts


def draw(
    scale_regrets: pd.DataFrame, worst_regrets: pd.DataFrame, worst_exponents: pd.DataFrame
) -> Figure:
    figure = Figure(figsize=(style.WIDTH, 5.9))
    grid = figure.subplots(2, 3, sharey=True, subplot_kw={"xscale": "log", "yscale": "log"})
    for row, floor in zip(grid, worst_regrets.floor.unique(), strict=True):
        worst, exponents = (t[t.floor == floor] for t in (worst_regrets, worst_exponents))
        _scales(row[0], scale_regrets, worst[worst.axis == "d"], floored=bool(floor))
        _worst(row[1], "d", "s", worst, exponents)
        _worst(row[2], "s", "d", worst, exponents)
        scope = rf"$\mu_1 \geq$ {floor:g}" if floor else r"any $\mu_1$"
        row[0].set_ylabel(f"{style.REGRET}, {scope}")
    first = worst_regrets.iloc[0]
    figure.suptitle(
        rf"$T = {_parts.power_of_ten(first.t)}$, $\theta$ = {first.theta:g}; mean of {first.runs} "
        "runs; titles give the exponents in $d$ and in $s$",
        fontsize="medium",
    )
    ceiling = _parts.UPPER_BOUND | {"label": "4 times the rate claimed for SparseUCB"}
    lines = [style.NAMED_POLICIES[policy] for policy in worst_regrets.policy.unique()]
    _parts.legend(figure, [*lines, ceiling], columns=2)
    return figure


def _scales(axes: Axes, regrets: pd.DataFrame, along_d: pd.DataFrame, floored: bool) -> None:
    """The grid over which the worst is taken, to show that it brackets the peak."""
    s, sizes = along_d.s.iloc[0], along_d.d.unique()
    own = regrets[(regrets.policy == SPARSE_UCB) & (regrets.s == s)]
    if floored:
        scale, own = "gap", own[own.best == own.best.max()]
    else:
        scale, own = "best", own.loc[own.groupby(["d", "best"]).gap.idxmax()]
    for d, shade in zip(sizes, np.linspace(0.35, 1, len(sizes)), strict=True):
        curve = own[own.d == d].sort_values(scale)
        axes.plot(curve[scale], curve["mean"], ".-", color=colormaps["Oranges"](shade), lw=1, ms=4)
    axes.set_title(f"SparseUCB at each scale\n$d$ = {sizes[0]} (light) to {sizes[-1]} (dark)")
    axes.set_xlabel(r"$\Delta_s$" if floored else r"$\mu_1$, with $\mu_s = \theta \mu_1$")


def _worst(axes: Axes, axis: str, fixed: str, worst: pd.DataFrame, exponents: pd.DataFrame) -> None:
    rows = worst[worst.axis == axis]
    for policy, curve in rows.groupby("policy", sort=False):
        _parts.points(axes, curve[axis], curve, str(policy))
    own = rows[rows.policy == SPARSE_UCB]
    axes.plot(own[axis], own.ceiling, **_parts.UPPER_BOUND)
    axes.set_title(f"the worst scale\n{_parts.exponents_text(exponents[exponents.axis == axis])}")
    axes.set_xlabel(f"${axis}$, with ${fixed}$ = {rows[fixed].iloc[0]}")
    axes.set_xticks(own[axis], own[axis].astype(str))
    axes.xaxis.set_minor_locator(NullLocator())
