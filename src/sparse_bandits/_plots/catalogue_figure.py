"""This module draws each catalogue's rates and the regret on it."""

from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from sparse_bandits._plots import curves, parts, style, titles
from sparse_bandits._plots.style import Lines
from sparse_bandits._studies.figure_spec import FigureSpec
from sparse_bandits._studies.results import Results
from sparse_bandits._theory.problem import COUNTED, Problem

NAMED_ITEMS = MOST_CURVES = 5
NAME_WIDTH, TITLE_WIDTH = 20, 40  # characters
PANEL_HEIGHT = 3.0  # inches
LAI_ROBBINS: dict[str, Any] = {"color": "#BBBBBB", "linewidth": 3.5, "zorder": 1}


def few_curves(regret: pd.DataFrame, bounds: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Leave out Lai and Robbins's bound and then policies, until at most MOST_CURVES remain.

    The best and the worst policy stay, with those nearest to even steps between them.
    """
    if regret.policy.nunique() + 2 > MOST_CURVES:
        bounds = bounds.assign(lai_robbins=bounds.lai_robbins.where(bounds.lower_bound.isna()))
    room = MOST_CURVES - bool(bounds.lower_bound.count() + bounds.lai_robbins.count())
    shared = regret[regret.t <= regret.groupby("policy").t.max().min()]
    ends = shared.drop_duplicates(["problem", "policy"], keep="last")
    logs = ends["mean"].map(np.log1p).groupby(ends.policy, sort=False).mean()
    kept: list[Any] = []
    for level in np.roll(np.linspace(logs.min(), logs.max(), min(room, len(logs))), 1):
        kept.append((logs.drop(kept) - level).abs().idxmin())
    return regret[regret.policy.isin(kept)], bounds


def draw(
    results: Results, regret: pd.DataFrame, bounds: pd.DataFrame, lines: Lines, spec: FigureSpec
) -> Figure:
    study, policies = bounds.study.iloc[0], list(regret.policy.unique())
    entries = [lines[policy] for policy in policies]
    entries += [LAI_ROBBINS | {"label": "Lai-Robbins"}] * bool(bounds.lai_robbins.count())
    height = PANEL_HEIGHT * len(bounds) + 0.4 + style.legend_height(entries)
    figure = Figure(figsize=spec.size or (style.WIDTH, height))
    blocks = figure.subfigures(len(bounds), squeeze=False)[:, 0]
    played = results.regret.policy.nunique()
    some = [f"{len(policies)} of {played} policies"] * (len(policies) < played)
    for block, (_, row) in zip(blocks, bounds.iterrows(), strict=True):
        (left, right), problem = block.subplots(1, 2), results.problem(study, row.problem)
        _rates(left, problem)
        _regret(right, regret[regret.problem == row.problem], row, lines, spec)
        style.heading(block, titles.catalogue_title(row.point), *some)
    style.legend(figure, entries, bounds.lower_bound.count() > 0)
    return figure


def _rates(axes: Axes, problem: Problem) -> None:
    arms = np.argsort(problem.gaps, kind="stable")
    ranks, rates = np.arange(1, problem.d + 1), problem.means[arms]
    axes.plot(ranks, rates, color="black")
    axes.plot(ranks[:NAMED_ITEMS], rates[:NAMED_ITEMS], "o", color="black", ms=3, clip_on=False)
    title = f"$d$ = {problem.d:,} items"
    if problem.threshold is not None:
        axes.axhline(problem.threshold, color=style.GREY, linestyle="--", linewidth=1)
        title += f", $s$ = {problem.s:,} above the threshold"
    axes.set(title=title, xscale="log", xlabel="rank (log scale)", ylabel="mean")
    if problem.family == COUNTED:
        axes.set(ylabel="rate", ylim=(0, None))
    if problem.d < 10:
        axes.set(xscale="linear", xlabel="rank", xticks=ranks)

    names = problem.names or [f"arm {arm}" for arm in range(problem.d)]
    best = [
        f"{rank}. {titles.shortened(' '.join(names[arm].split()), NAME_WIDTH)} ({rate:.3g})"
        for rank, arm, rate in zip(ranks[:NAMED_ITEMS], arms, rates, strict=False)
    ]
    unmarked = [Line2D([], [], linestyle="")] * len(best)
    look: dict[str, Any] = {"frameon": True, "edgecolor": "none", "fontsize": 8}
    axes.legend(unmarked, map(style.literal, best), handlelength=0, handletextpad=0, **look)


def _regret(
    axes: Axes, rows: pd.DataFrame, bounds: "pd.Series[float]", lines: Lines, spec: FigureSpec
) -> None:
    curves.over_time(axes, rows, lines)
    times = np.unique(rows.t)
    logs = np.log(times[1:])  # a log axis has no place for log 1
    axes.plot(times[1:], bounds.lai_robbins * logs, **LAI_ROBBINS)
    axes.plot(times[1:], bounds.lower_bound * logs, **style.LOWER_BOUND)
    axes.set(title=fill(titles.runs_text(rows, spec.bands), TITLE_WIDTH), ylabel=style.REGRET)
    # Until each item has been tried once, every policy does the same.
    first = min(bounds.d, times[-1]) / 10
    if spec.xscale == "linear":
        axes.set(xlabel="$T$", xlim=(0, times[-1]))
    else:
        parts.log_time(axes, max(first, 1), max(times[-1], 10))
    shown = rows["mean"][(rows.t >= first) & (rows["mean"] > 0)]
    if spec.yscale == "linear":
        axes.set_ylim(bottom=0)
    elif len(shown):
        axes.set_yscale("log")
        axes.set_ylim(bottom=shown.min() / 1.2)
