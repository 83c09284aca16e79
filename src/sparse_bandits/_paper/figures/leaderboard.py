"""This module draws the leaderboard, with a row for each policy and a column for each problem."""

from math import isnan
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from sparse_bandits._common.rounding import with_margin
from sparse_bandits._plots import parts, style, titles
from sparse_bandits._studies.standings import in_rows

MOST_POLICIES, MOST_TAILS, MOST_PROBLEMS = 40, 12, 12
ROW, COLUMN, LABELS = 0.158, 0.64, 1.85  # inches
APART = 0.4  # the space above the oracles, in rows
SMALL = 6.5  # points
LONGEST_LABEL, TITLE_WIDTH, LONGEST_CELL = 36, 10, 11  # characters
# The shades have one hue, so that they read in grey. Each shade is for ratios up to its limit.
SHADES = {1.1: "#08519C", 1.25: "#3182BD", 1.5: "#8CBFDD", 2: "#C6DBEF", 4: "#E6EFF8"}
DARK_UP_TO, PALEST = 1.25, "#F7F7F7"
MARKS: dict[str, dict[str, Any]] = {
    "best": {"fc": "black", "label": "the best"},
    "tied": {"fc": "none", "ec": style.ORANGE, "lw": 1.5, "label": "tied: the interval reaches 1"},
}


def draw(standings: pd.DataFrame, leader_slopes: pd.DataFrame) -> Figure:
    every = standings.drop_duplicates("problem")
    problems, table = every.head(MOST_PROBLEMS), in_rows(standings)
    is_oracle = table.standing == "oracle"
    oracles = list(table.row[is_oracle].unique())[:MOST_POLICIES]
    rivals = list(table.row[~is_oracle].unique())
    means = _ratio_cells(table, "over_best").assign(mark=table.standing)
    best = table.problem.map(table[table.standing == "best"].set_index("problem")["mean"])
    worst = table.highest / best.where(best > 0)
    tails = table.assign(
        ratio=worst, text=worst.map(_two_digits) + table.runs.map(" ({})".format), mark=""
    )
    slopes = leader_slopes.merge(table[["policy", "row"]].drop_duplicates("policy"))
    slopes = _ratio_cells(slopes, "over_bound")
    long_rivals = [row for row in rivals if row in set(slopes.row)]
    grids = [
        (means, rivals[:MOST_POLICIES], oracles),
        (tails, rivals[:MOST_TAILS], []),
        (slopes, long_rivals[:MOST_POLICIES], [row for row in oracles if row in set(slopes.row)]),
    ]
    horizon = parts.power_of_ten(leader_slopes.horizon.max())
    headings = [
        "(a) Mean regret over the best policy's, with its paired 95% interval",
        "(b) The worst run over the best policy's mean, and (in brackets) of how many runs",
        f"(c) Regret per $\\log T$ over the lower bound, to $T = {horizon}$",
    ]
    heights = [max(len(rows), 1) + len(apart) + APART * bool(apart) for _, rows, apart in grids]
    width = max(style.WIDTH, LABELS + COLUMN * len(problems))
    figure = Figure(figsize=(width, 2 + ROW * sum(heights)))
    panels = figure.subplots(len(grids), height_ratios=heights)
    for axes, title, (cells, rows, apart) in zip(panels, headings, grids, strict=True):
        _grid(axes, cells, list(problems.problem), rows, apart)
        axes.set_title(title, loc="left", fontsize=8, pad=4)
    names = map(_problem_name, problems.point, problems.d, problems.t)
    panels[0].set_xticks(range(len(problems)), names, fontsize=SMALL)
    panels[0].xaxis.tick_top()
    if len(every) > MOST_PROBLEMS or len(rivals) > MOST_POLICIES:
        style.heading(figure, "Part of the leaderboard; standings.csv has all of it")
    shades = [Patch(fc=shade, label=f"≤ {limit:g}") for limit, shade in SHADES.items()]
    handles = [*(Patch(**mark) for mark in MARKS.values()), *shades]
    look: dict[str, Any] = {"fontsize": 7, "handlelength": 1.6, "columnspacing": 1.2}
    figure.legend(handles=handles, loc="outside lower right", ncols=len(handles), **look)
    return figure


def _grid(
    axes: Axes, cells: pd.DataFrame, problems: list[str], rows: list[str], apart: list[str]
) -> None:
    places = {row: k + APART * (row in apart) for k, row in enumerate([*rows, *apart])}
    by_place = {(cell["row"], cell["problem"]): cell for cell in cells.to_dict("records")}
    for row, y in places.items():
        for x, problem in enumerate(problems):
            if cell := by_place.get((row, problem)):
                _cell(axes, x, y, cell["text"], cell["mark"], cell["ratio"], row in apart)
            elif problem in set(cells.problem):
                _write(axes, x, y, "not run", color=style.GREY, style="italic")
    labels = (titles.short_label(row, LONGEST_LABEL) for row in places)
    axes.set_yticks(list(places.values()), labels, fontsize=7)
    bottom = max(places.values(), default=0) + 0.5
    axes.set(xlim=(-0.5, len(problems) - 0.5), ylim=(bottom, -0.5), xticks=[], frame_on=False)
    axes.tick_params(length=0)


def _cell(axes: Axes, x: float, y: float, text: str, mark: str, ratio: float, apart: bool) -> None:
    shade = next((shade for limit, shade in SHADES.items() if ratio <= limit), PALEST)
    if mark == "best":
        shade, text = MARKS[mark]["fc"], "best"
    axes.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, fc=PALEST if apart else shade, ec="white"))
    if mark == "tied":
        axes.add_patch(Rectangle((x - 0.47, y - 0.4), 0.94, 0.8, zorder=2, **MARKS[mark]))
    dark = mark == "best" or (ratio <= DARK_UP_TO and not apart)
    weight = "bold" if mark == "best" else "normal"
    _write(axes, x, y, text, color="white" if dark else "black", weight=weight)


def _write(axes: Axes, x: float, y: float, text: str, **look: Any) -> None:
    axes.text(x, y, text, ha="center", va="center_baseline", size=SMALL, in_layout=False, **look)


def _problem_name(point: dict[str, Any], d: int, t: int) -> str:
    return "\n".join([*titles.name_lines(point, d, TITLE_WIDTH), f"$T = {parts.power_of_ten(t)}$"])


def _ratio_cells(table: pd.DataFrame, column: str) -> pd.DataFrame:
    texts = map(_with_error, table[column], table[f"{column}_high"])
    return table.assign(ratio=table[column], text=list(texts), mark="")


def _with_error(ratio: float, high: float) -> str:
    if not high > ratio:
        return _two_digits(ratio)
    # A margin that would not fit the cell is under 0.001, and is left out.
    text = with_margin(ratio, high - ratio, level=1).replace(" ", "")
    return text if len(text) <= LONGEST_CELL else text.partition("±")[0]


def _two_digits(ratio: float) -> str:
    return "–" if isnan(ratio) else f"{ratio:.{int(ratio < 10)}f}"
