"""This module draws regret on one pair of axes, over time or against a key of the grid."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from sparse_bandits._families.family import Floats
from sparse_bandits._plots import style
from sparse_bandits._plots.style import Lines
from sparse_bandits._plots.titles import SYMBOLS
from sparse_bandits._studies.figure_spec import Bands

WIDE_RANGE = 20  # the ratio of extremes from which a scale is logarithmic
MOST_MARKERS = 25


def band_ends(regret: Floats, bands: Bands) -> dict[str, Any]:
    """Return the columns `low` and `high`, if the bands are not the mean's interval."""
    if isinstance(bands, tuple):
        return dict(zip(("low", "high"), np.quantile(regret, bands, axis=0), strict=True))
    return {"low": np.nan, "high": np.nan} if bands == "none" else {}


def over_time(axes: Axes, curves: pd.DataFrame, lines: Lines) -> None:
    for policy, curve in curves.groupby("policy", sort=False):
        marker = "o" if len(curve) == 1 else ""
        style.band(axes, curve.t, curve, marker=marker, **lines[str(policy)])


def placed(cells: pd.DataFrame, ends: tuple[float, float]) -> pd.DataFrame:
    """Sort the cells by x. One without an x goes at both ends, and so is drawn level."""
    stretched = (cells[cells.x.isna()].assign(x=end) for end in ends)
    return pd.concat([cells.dropna(subset="x"), *stretched]).sort_values("x", kind="stable")


def against_x(axes: Axes, cells: pd.DataFrame, lines: Lines, ends: tuple[float, float]) -> None:
    level = set(cells.policy[cells.x.isna()])
    for policy, curve in placed(cells, ends).groupby("policy", sort=False):
        line = lines[str(policy)]
        marked = len(curve) <= MOST_MARKERS and policy not in level
        style.band(axes, curve.x, curve, marker="o" if marked else "", markersize=2.5, **line)


def x_axis(axes: Axes, key: str, x: "pd.Series[float]", scale: str | None) -> None:
    if scale == "log" or (not scale and is_wide(x) and x.median() < x.max() / 4):
        axes.set_xscale("log")
        if is_wide(x):
            axes.xaxis.set(major_locator=LogLocator(numticks=5), minor_locator=NullLocator())
        else:  # there may be no power of ten to label
            ticks = np.unique(x)[:: -(-x.nunique() // 4)]
            axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
            axes.xaxis.set_minor_locator(NullLocator())
    else:
        axes.set_xscale("linear")
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=bool((x % 1 == 0).all())))
    symbols = SYMBOLS | {"horizon": "T"}
    axes.set_xlabel(f"${symbols[key]}$" if key in symbols else style.literal(key))


def y_axis(axes: Axes, means: "pd.Series[float]", scale: str | None) -> None:
    """Set the axis of regret. Without a scale, choose one that suits these means."""
    if scale == "log" and not means.max() > 0:
        axes.set_ylim(0.1, 10)  # no regret, and so nothing to scale by
    if scale == "log" or (not scale and is_wide(means)):
        axes.set_yscale("log")
        if scale and means.max() > 0:  # a band may reach down to 0
            axes.set_ylim(bottom=means[means > 0].min() / 2)
    else:
        axes.set_yscale("linear")
        axes.set_ylim(bottom=0, auto=None)


def is_wide(values: "pd.Series[float]") -> bool:
    return bool(0 < WIDE_RANGE * values.min() < values.max())
