"""A study's figure, as Figures 3 and 4: each problem in linear time, then in log time."""

from math import ceil, log10
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, NullLocator

from sparse_bandits._report import style
from sparse_bandits._report.titles import split_titles, with_noise
from sparse_bandits._study.results import load

LINEAR_HORIZON = 10**5
COLUMNS = 3
MAX_PROBLEMS = 12
MAX_POLICIES = 12
LEGEND_WIDTH = 110  # characters


def main(out: Path, results: str, study: str, stem: str) -> None:
    loaded = load(results)
    style.use()
    lines = style.policy_lines(loaded.regret.policy)
    regret = loaded.regret[loaded.regret.study == study]
    bounds = loaded.lower_bounds[loaded.lower_bounds.study == study]
    style.save(draw(regret, bounds, lines), out / stem)


def draw(regret: pd.DataFrame, bounds: pd.DataFrame, lines: dict[str, dict[str, Any]]) -> Figure:
    shown, policies = bounds.head(MAX_PROBLEMS), list(regret.policy.unique()[:MAX_POLICIES])
    columns = min(COLUMNS, len(shown))
    rows = ceil(len(shown) / columns)
    figure = Figure(figsize=(style.WIDTH, 0.6 + 4.2 * rows + 0.2 * (len(policies) // 3)))
    grid = figure.add_gridspec(2 * rows, columns)
    common, titles = split_titles(with_noise(shown))

    for place, (problem, bound) in enumerate(zip(shown.problem, shown.lower_bound, strict=True)):
        row, column = divmod(place, columns)
        linear, logarithmic = (figure.add_subplot(grid[2 * row + i, column]) for i in (0, 1))
        curves = regret[(regret.problem == problem) & regret.policy.isin(policies)]
        _panel(linear, curves[curves.t <= LINEAR_HORIZON], bound, lines)
        _panel(logarithmic, curves, bound, lines)
        linear.set_title(titles[place])
        _time_axes(linear, logarithmic, curves.t.max())
        if column == 0:
            for axes in (linear, logarithmic):
                axes.set_ylabel(r"$\mathbb{E}[\mathrm{Reg}(T)]$")

    figure.suptitle(
        _heading(common, regret, len(shown), len(policies)), fontsize="medium", wrap=True
    )
    _legend(figure, [lines[policy] for policy in policies], shown.lower_bound.count() > 0)
    return figure


def _panel(
    axes: Axes, curves: pd.DataFrame, bound: float, lines: dict[str, dict[str, Any]]
) -> None:
    for policy, curve in curves.groupby("policy", sort=False):
        line = lines[str(policy)]
        axes.fill_between(curve.t, curve.low, curve.high, color=line["color"], alpha=0.25, lw=0)
        axes.plot(curve.t, curve["mean"], marker="o" if len(curve) == 1 else "", **line)
    times = np.unique(curves.t)
    axes.plot(times, bound * np.log(times), **style.LOWER_BOUND)
    axes.set_ylim(bottom=0)
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))


def _time_axes(linear: Axes, logarithmic: Axes, horizon: int) -> None:
    linear.set(xlabel="$T$", xlim=(0, min(horizon, LINEAR_HORIZON)))
    linear.xaxis.set_major_locator(MaxNLocator(3, integer=True, steps=[1, 2.5, 5, 10]))
    linear.xaxis.set_major_formatter("{x:,.0f}")
    end = max(horizon, 10)
    decades = int(log10(end))
    logarithmic.set(xlabel="$T$ (log scale)", xscale="log", xlim=(1, end))
    logarithmic.set_xticks([10**k for k in range(0, decades + 1, ceil(decades / 4))])
    logarithmic.xaxis.set_minor_locator(NullLocator())


def _heading(common: str, regret: pd.DataFrame, problems: int, policies: int) -> str:
    runs = regret.runs.max()
    parts = [
        common.replace("\n", " "),
        f"mean of {runs} runs with 95% bands" if runs > 1 else "one run",
    ]
    for shown, column, noun in (
        (problems, "problem", "problems"),
        (policies, "policy", "policies"),
    ):
        if shown < regret[column].nunique():
            parts.append(f"first {shown} of {regret[column].nunique():,} {noun}")
    return "; ".join(filter(None, parts))


def _legend(figure: Figure, entries: list[dict[str, Any]], with_bound: bool) -> None:
    if with_bound:
        entries = [*entries, style.LOWER_BOUND | {"label": r"asymptotic lower bound, $C\,\log T$"}]
    labels = [entry["label"] for entry in entries]
    columns = max(1, min(COLUMNS, LEGEND_WIDTH // max(map(len, labels))))
    handles = [Line2D([], [], **entry) for entry in entries]
    figure.legend(handles, labels, loc="outside lower center", ncols=columns)
