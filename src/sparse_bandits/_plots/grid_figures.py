"""This module draws regret at the horizon, for grids too large to show over time.

`final` has each cell's last row of the regret table, with its problem's point and lower bound.
"""

from math import ceil

import numpy as np
import pandas as pd
from matplotlib.axis import Axis
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sparse_bandits._common.text import horizon_text
from sparse_bandits._plots import curves, parts, style
from sparse_bandits._plots.layout import Layout
from sparse_bandits._plots.style import Lines
from sparse_bandits._plots.titles import runs_text, short_label, split_titles
from sparse_bandits._studies.figure_spec import FigureSpec
from sparse_bandits._studies.labels import without

MOST_LABELS = 40
MOST_NUMBERED_COLUMNS = 8
TICK_WIDTH = 36  # characters


def sweep(final: pd.DataFrame, layout: Layout, lines: Lines, spec: FigureSpec) -> Figure:
    key = layout["key"]
    panel, of_problem = zip(*final.problem.map(layout["panels"]), strict=True)
    line, of_policy = zip(*final.policy.map(layout["lines"]), strict=True)
    x = pd.Series(of_problem, dtype=float).fillna(pd.Series(of_policy, dtype=float))
    ends, means_of = (x.min(), x.max()), runs_text(final, spec.bands)
    final = final.assign(problem=panel, policy=line, x=x.to_numpy())
    panels, policies = final.drop_duplicates("problem"), list(dict.fromkeys(line))
    common, titles = split_titles((without(point, key) for point in panels.point), noise=True)

    height = 1.4 + 2.2 * ceil(len(panels) / parts.COLUMNS) + style.legend_height(policies)
    figure = Figure(figsize=spec.size or (style.WIDTH, height))
    for place, axes in enumerate(parts.panel_axes(figure, titles)):
        cells = final[final.problem == panels.problem.iloc[place]]
        curves.against_x(axes, cells, lines, ends)
        placed = curves.placed(cells, ends)
        bound = (placed.lower_bound * np.log(placed.t)).groupby(placed.x).max()
        axes.plot(bound.index, bound, **style.LOWER_BOUND)
        curves.y_axis(axes, cells["mean"], spec.yscale)
        curves.x_axis(axes, key, x.dropna(), spec.xscale)
        axes.set_ylabel(style.REGRET if place % parts.COLUMNS == 0 else "")
    style.heading(figure, common, _horizon(final) * (key != "horizon"), means_of)
    style.legend(figure, [lines[policy] for policy in policies], final.lower_bound.count() > 0)
    return figure


def ranking(final: pd.DataFrame, lines: Lines, spec: FigureSpec) -> Figure:
    policies = list(final.policy.unique())
    first = final[final.policy == policies[0]].set_index("problem")["mean"]
    final = final.assign(x=final.problem.map(first.rank(method="first")))
    figure = Figure(figsize=spec.size or (style.WIDTH, 4 + style.legend_height(policies)))
    axes = figure.add_subplot(ylabel=style.REGRET)
    dots: Lines = {
        policy: lines[policy] | {"linestyle": "", "marker": marker, "markersize": 2.5}
        for policy, marker in zip(policies, "os^vDP<>Xp*h", strict=False)
    }
    for policy, cells in final.groupby("policy", sort=False):
        layer = 3 if policy == policies[0] else 2  # its thin curve would be lost under the others
        axes.plot(cells.x, cells["mean"], rasterized=True, zorder=layer, **dots[str(policy)])
    curves.y_axis(axes, final["mean"], spec.yscale)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set_xlabel(f"The {len(first):,} problems, by the regret of the first policy")
    common, _ = split_titles(final.drop_duplicates("problem").point, noise=True)
    style.heading(figure, common, _horizon(final), runs_text(final, "none"))
    style.legend(figure, list(dots.values()), with_bound=False)
    return figure


def heat_map(final: pd.DataFrame, spec: FigureSpec) -> Figure:
    problems, policies = final.drop_duplicates("problem"), list(final.policy.unique())
    by_cell = final.pivot_table("mean", "policy", "problem")
    means = by_cell.loc[policies, problems.problem].to_numpy()
    common, titles = split_titles(problems.point, noise=True)
    height = 2.6 + 0.17 * min(len(policies), MOST_LABELS)
    figure = Figure(figsize=spec.size or (style.WIDTH, height))
    axes = figure.add_subplot()
    norm = LogNorm() if curves.is_wide(final["mean"]) else Normalize()
    image = axes.imshow(means, cmap="cividis", norm=norm, aspect="auto", interpolation="nearest")
    figure.colorbar(image, label=style.REGRET)
    _label(axes.yaxis, [short_label(policy, TICK_WIDTH) for policy in policies], MOST_LABELS)
    _label(axes.xaxis, [title.replace("\n", " ") for title in titles], MOST_LABELS // 2)
    axes.tick_params("x", rotation=90 if sum(map(len, titles)) > TICK_WIDTH else 0)
    if len(policies) <= MOST_LABELS and len(problems) <= MOST_NUMBERED_COLUMNS:
        for (row, column), mean in np.ndenumerate(means):
            colour = "black" if norm(mean) > 0.55 else "white"
            text = f"{mean:,.0f}" if 100 <= mean < 1e5 else f"{mean:.3g}"
            axes.text(column, row, text, color=colour, size=7, ha="center", va="center")
    style.heading(figure, common, _horizon(final), runs_text(final, "none"))
    return figure


def _label(axis: Axis, labels: list[str], most: int) -> None:
    step = ceil(len(labels) / most)
    axis.set_ticks(range(0, len(labels), step), labels[::step], size=7)


def _horizon(final: pd.DataFrame) -> str:
    is_shared = final.t.nunique() == 1
    return f"$T$ = {horizon_text(final.t.max())}" if is_shared else "each policy at its own horizon"
