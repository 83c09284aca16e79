"""Regret over log T, between the lower bound and Theorem 4, with each panel's crossover."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from sparse_bandits._report import style
from sparse_bandits._report.audit import _parts
from sparse_bandits._report.titles import split_titles, with_noise

CROSSOVER: dict[str, Any] = {"color": style.GREEN, "linewidth": 1}


def draw(
    regret: pd.DataFrame,
    long_slopes: pd.DataFrame,
    long_regrets: pd.DataFrame,
    crossovers: pd.DataFrame,
) -> Figure:
    shown = crossovers.head(_parts.MOST_PANELS).to_dict("records")
    figure = _parts.figure_for(len(shown), 2.5, 0.8)
    common, titles = split_titles(with_noise(crossovers[: len(shown)]))
    titles = [f"{title}\n{_crossing(panel)}" for title, panel in zip(titles, shown, strict=True)]
    for axes, panel in zip(_parts.panel_axes(figure, titles), shown, strict=True):
        curves, slopes, ceiling = (
            table[table.problem == panel["problem"]]
            for table in (regret, long_slopes, long_regrets)
        )
        for policy in style.PAPER_POLICIES:
            rows = curves[(curves.policy == policy) & (curves.t >= ceiling.t.min())]
            scaled = rows[["mean", "low", "high"]].div(np.log(rows.t), axis=0)
            _parts.band(axes, rows.t, scaled, policy)
        axes.plot(ceiling.t, ceiling.upper_bound / np.log(ceiling.t), **_parts.UPPER_BOUND)
        axes.axhline(slopes.lower_bound.iloc[0], **style.LOWER_BOUND)
        if panel["outcome"] == "crosses":
            axes.axvspan(panel["low"], panel["high"], color=style.GREEN, alpha=0.2, lw=0)
            axes.axvline(panel["crossover"], **CROSSOVER)
        axes.set_yscale("log")
        _parts.log_time(axes, ceiling.t.min(), panel["horizon"])

    figure.supylabel(style.REGRET + r"$\,/\,\log T$", fontsize="medium")
    heading = f"{common}; mean of {regret.runs.max()} runs".replace("\n", " ").lstrip("; ")
    figure.suptitle(heading, fontsize="medium")
    others = (
        style.LOWER_BOUND | {"label": "asymptotic lower bound"},
        _parts.UPPER_BOUND | {"label": "Theorem 4, corrected"},
        CROSSOVER | {"label": "crossover, with its 95% interval"},
    )
    _parts.legend(figure, [*style.PAPER_POLICIES.values(), *others], columns=3)
    return figure


def _crossing(panel: dict[Any, Any]) -> str:
    if panel["outcome"] == "crosses":
        return f"crossover at ${_parts.power_of_ten(panel['crossover'])}$"
    return "no crossover" if panel["outcome"] == "none" else "crossover unclear"
