"""This module draws each catalogue's rates and the regret on it, with a summary in words."""

from functools import partial
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from sparse_bandits._plots import curves, parts, style, titles
from sparse_bandits._plots.catalogue_text import CAVEAT, findings
from sparse_bandits._plots.rivals import Rivals
from sparse_bandits._plots.style import Lines
from sparse_bandits._studies.figure_spec import FigureSpec
from sparse_bandits._studies.results import Results
from sparse_bandits._theory.problem import COUNTED, Problem

NAMED_ITEMS = 5
NAME_WIDTH, TITLE_WIDTH, TEXT_WIDTH = 20, 40, 112  # characters
PANEL_HEIGHT, LINE_HEIGHT = 3.0, 0.145  # inches
LAI_ROBBINS: dict[str, Any] = {"color": "#BBBBBB", "linewidth": 3.5, "zorder": 1}


def draw(
    results: Results,
    regret: pd.DataFrame,
    bounds: pd.DataFrame,
    rivals: dict[str, dict[str, Rivals]],
    lines: Lines,
    spec: FigureSpec,
) -> Figure:
    study, policies = bounds.study.iloc[0], list(regret.policy.unique())
    wrap = partial(fill, width=int(TEXT_WIDTH * (spec.size[0] / style.WIDTH if spec.size else 1)))
    texts = [
        style.label(f"{findings(results, study, label, rivals[label])} {CAVEAT}", wrap)
        for label in bounds.problem
    ]
    heights = [PANEL_HEIGHT + LINE_HEIGHT * len(text.splitlines()) for text in texts]
    entries = [lines[policy] for policy in policies]
    entries += [LAI_ROBBINS | {"label": "Lai-Robbins"}] * bool(bounds.lai_robbins.count())
    height = sum(heights) + 0.4 + style.legend_height(entries)
    figure = Figure(figsize=spec.size or (style.WIDTH, height))
    blocks = figure.subfigures(len(texts), squeeze=False, height_ratios=heights)[:, 0]
    for block, text, (_, row) in zip(blocks, texts, bounds.iterrows(), strict=True):
        (left, right), problem = block.subplots(1, 2), results.problem(study, row.problem)
        _rates(left, problem)
        _regret(right, regret[regret.problem == row.problem], row, lines, spec)
        style.heading(block, titles.catalogue_title(row.point))
        block.supxlabel(text, x=0.01, ha="left", size=8)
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
