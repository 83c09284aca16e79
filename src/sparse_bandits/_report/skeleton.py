"""Figure 2: the skeleton of SparseUCB."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch

from sparse_bandits._report import style

Point = tuple[float, float]

BOX_WIDTH, BOX_HEIGHT = 2.5, 0.9
BOX_ROW, TEST_ROW, RETURN_ROW = 1.5, 3.2, 0.5
LEFT, MIDDLE, RIGHT, RETURN_COLUMN = 2.2, 5.3, 8.4, 0.2
PHASES = {
    "round-robin": (LEFT, r"Round-robin, $\mathfrak{r}$", "pull each of the $d$ arms"),
    "force-log": (
        MIDDLE,
        r"Force-log, $\mathfrak{f}$",
        r"pull in $\mathcal{J}(t) \setminus \mathcal{K}(t)$",
    ),
    "ucb": (RIGHT, r"UCB, $\mathfrak{u}$", r"best index in $\mathcal{K}(t)$"),
}
SETS = (
    r"$\mathcal{J}(t) = \{i : \bar X_i \geq 2\sqrt{\log N_i \,/\, N_i}\,\}$, active",
    r"$\mathcal{K}(t) = \{i : \bar X_i \geq 2\sqrt{\log t \,/\, N_i}\,\}$, also sampled enough",
)


def main(out: Path, stem: str) -> None:
    style.use()
    figure = Figure(figsize=(style.WIDTH, 3.0))
    axes = figure.add_subplot(xlim=(0, 9.9), ylim=(-0.3, 3.8))
    axes.set_axis_off()
    top, bottom = BOX_ROW + BOX_HEIGHT / 2, BOX_ROW - BOX_HEIGHT / 2

    for phase, (x, name, action) in PHASES.items():
        corner, colour = (x - BOX_WIDTH / 2, bottom), style.PHASE_COLOURS[phase]
        shape = "round,pad=0,rounding_size=0.12"
        axes.add_patch(FancyBboxPatch(corner, BOX_WIDTH, BOX_HEIGHT, boxstyle=shape, fc=colour))
        axes.text(x, BOX_ROW + 0.18, name, ha="center", va="center", weight="bold")
        axes.text(x, BOX_ROW - 0.2, action, ha="center", va="center")
        axes.plot([x, x], [bottom, RETURN_ROW], color="black", linewidth=1)

    for x, next_x, symbol in ((LEFT, MIDDLE, "J"), (MIDDLE, RIGHT, "K")):
        size = rf"|\mathcal{{{symbol}}}(t)|"
        axes.plot(x, TEST_ROW, "o", color="black", markersize=7)
        _arrow(axes, (x, TEST_ROW), (x, top))
        axes.text(x + 0.12, (TEST_ROW + top) / 2, f"${size} < s$", va="center")
        axes.text((x + next_x) / 2, TEST_ROW + 0.12, rf"${size} \geq s$", ha="center", va="bottom")
    _arrow(axes, (LEFT, TEST_ROW), (MIDDLE - 0.06, TEST_ROW))
    _arrow(axes, (MIDDLE, TEST_ROW), (RIGHT, TEST_ROW), (RIGHT, top))
    back = ((RIGHT, RETURN_ROW), (RETURN_COLUMN, RETURN_ROW), (RETURN_COLUMN, TEST_ROW))
    _arrow(axes, *back, (LEFT - 0.06, TEST_ROW))
    axes.text(LEFT / 2, TEST_ROW + 0.12, "update the sets", ha="center", va="bottom")
    _arrow(axes, (1.25, top + 0.5), (1.25, top))
    axes.text(1.25, top + 0.55, "$t = 1$", ha="center", va="bottom")
    for x, definition in zip((RETURN_COLUMN, 4.7), SETS, strict=True):
        axes.text(x, -0.1, definition, va="center")
    style.save(figure, out / stem)


def _arrow(axes: Axes, *path: Point) -> None:
    axes.plot(*zip(*path[:-1], strict=True), color="black", linewidth=1)
    head = {"arrowstyle": "-|>", "color": "black", "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", path[-1], path[-2], arrowprops=head)
