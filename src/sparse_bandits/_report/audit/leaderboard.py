"""Each policy's regret on each problem, and the late slopes over the lower bound."""

from math import ceil, log
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from sparse_bandits._audit.roles import SPARSE_UCB
from sparse_bandits._report import style
from sparse_bandits._report.audit import _parts
from sparse_bandits._report.titles import split_titles

MOST_POLICIES, MOST_PROBLEMS = 40, 6
LINE = 0.135  # inches for each policy
LONGEST_LABEL = 40
FIFTH: dict[str, Any] = {"color": style.VERMILION, "linewidth": 0.8}


def draw(leaderboard: pd.DataFrame, leader_slopes: pd.DataFrame) -> Figure:
    problems = list(leaderboard.problem.unique()[:MOST_PROBLEMS])
    _, titles = split_titles(problems)
    ranked = rank(leaderboard)[:MOST_POLICIES]
    long_run = [policy for policy in ranked if policy in set(leader_slopes.policy)]
    rows = ceil(len(problems) / _parts.COLUMNS)
    heights = [0.6 + rows * (0.5 + LINE * len(ranked)), 1.3 + LINE * len(long_run)]
    figure = Figure(figsize=(style.WIDTH, sum(heights)))
    top, bottom = figure.subfigures(2, 1, squeeze=False, height_ratios=heights)[:, 0]
    _regrets(top, leaderboard, dict(zip(problems, titles, strict=True)), ranked)
    _slopes(bottom, leader_slopes, dict(zip(problems, titles, strict=True)), long_run)
    return figure


def rank(leaderboard: pd.DataFrame) -> list[str]:
    """By the geometric mean of regret over the problems."""
    logs = leaderboard.assign(log=np.log1p(leaderboard["mean"]))
    return list(logs.groupby("policy", sort=False).log.mean().sort_values(kind="stable").index)


def _regrets(
    figure: SubFigure, table: pd.DataFrame, titles: dict[str, str], ranked: list[str]
) -> None:
    columns = min(_parts.COLUMNS, len(titles))
    grid = figure.subplots(
        ceil(len(titles) / columns), columns, sharex=True, sharey=True, squeeze=False
    )
    for axes in grid.flat[len(titles) :]:
        axes.remove()
    for axes, (problem, title) in zip(grid.flat, titles.items(), strict=False):
        rows = table[table.problem == problem].set_index("policy")
        axes.axvline(rows.lower_bound.iloc[0] * log(rows.t.iloc[0]), **style.LOWER_BOUND)
        axes.axvline(rows["mean"][SPARSE_UCB] / 5, **FIFTH)
        shown = rows.loc[ranked]
        axes.hlines(range(len(ranked)), shown.low, shown.high, color="black", lw=0.8)
        axes.plot(shown["mean"], range(len(ranked)), "o", color="black", ms=3)
        axes.set(title=title, xscale="log")
        _policy_axis(axes, ranked)
    first = table.iloc[0]
    heading = f"(a) Mean regret at $T = {_parts.power_of_ten(first.t)}$, {first.runs} runs"
    figure.suptitle(heading, fontsize="medium")
    bound = style.LOWER_BOUND | {"label": r"asymptotic lower bound, $C\,\log T$"}
    _parts.legend(figure, [bound, FIFTH | {"label": "a fifth of SparseUCB's regret"}])


def _slopes(
    figure: SubFigure, table: pd.DataFrame, titles: dict[str, str], ranked: list[str]
) -> None:
    axes = figure.add_subplot(xscale="log")
    colours = (style.VERMILION, style.BLUE, style.GREEN, style.PURPLE, style.ORANGE, style.SKY)
    for (problem, title), marker, colour in zip(titles.items(), "os^vDP", colours, strict=False):
        rows = table[table.problem == problem].set_index("policy").loc[ranked]
        label = title.replace("\n", " ")
        axes.plot(
            rows.over_bound, range(len(ranked)), marker, mec=colour, mfc="none", ms=4.5, label=label
        )
    axes.axvline(1, **style.LOWER_BOUND)
    axes.xaxis.set_major_formatter("{x:g}")
    _policy_axis(axes, ranked)
    horizon = _parts.power_of_ten(table.horizon.iloc[0])
    figure.suptitle(f"(b) Late slope over the lower bound, to $T = {horizon}$", fontsize="medium")
    figure.legend(loc="outside lower center", ncols=_parts.COLUMNS)


def _policy_axis(axes: Axes, policies: list[str]) -> None:
    cut = [
        name[: LONGEST_LABEL - 1] + "…" if len(name) > LONGEST_LABEL else name for name in policies
    ]
    axes.set_yticks(range(len(policies)), map(style.literal, cut), fontsize=8)
    axes.set_ylim(len(policies) - 0.4, -0.6)
    axes.grid(axis="y", color="#E8E8E8", lw=0.6)
    axes.set_axisbelow(True)
