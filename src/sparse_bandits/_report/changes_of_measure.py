"""Figure 1: the two changes of measure in the proof of Theorem 1."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from sparse_bandits._report import style

MEANS = (1.0, 0.78, 0.6, 0.42, 0.0, 0.0, 0.0, 0.0)
BEST, GOOD, LAST_GOOD, BAD, LAST = 0, 2, 3, 5, 7
RAISED = MEANS[BEST] + 0.18


def main(out: Path, stem: str) -> None:
    style.use()
    figure = Figure(figsize=(style.WIDTH, 3.1))
    promotion, swap = figure.subplots(1, 2, sharey=True)

    _means(promotion, "A good arm becomes the best", r"$2\,c_i\,\Delta_i^2 \geq 1$")
    _move(promotion, GOOD, RAISED, r"$\Delta_i + \gamma$", height=0.88)
    _means(
        swap,
        "A bad arm becomes the best,\nso a good arm must fall to 0",
        r"$2\,c_j\,\mu_1^2 + 2\,c_i\,\mu_i^2 \geq 1$",
    )
    _move(swap, BAD, RAISED, r"$\mu_1 + \gamma$", height=0.55)
    _move(swap, GOOD, 0.0, r"$\mu_i$", height=0.22)

    marks = [
        Line2D([], [], marker="o", linestyle="", color=style.BLUE, label=r"true mean $\mu$"),
        Line2D(
            [], [], marker="D", linestyle="", color=style.VERMILION, label=r"changed mean $\mu'$"
        ),
    ]
    figure.legend(handles=marks, loc="outside lower center", ncols=2)
    style.save(figure, out / stem)


def _means(axes: Axes, title: str, constraint: str) -> None:
    for level in (0, MEANS[BEST]):
        axes.axhline(level, color=style.GREY, linewidth=0.6, linestyle=":")
    axes.plot(MEANS, "o", color=style.BLUE)
    axes.set_xticks([BEST, GOOD, LAST_GOOD, BAD, LAST], ["$1$", "$i$", "$s$", "$j$", "$d$"])
    axes.set_yticks([0, MEANS[BEST], RAISED], ["$0$", r"$\mu_1$", r"$\mu_1 + \gamma$"])
    axes.set(title=title, xlabel=f"arm\n\nruling this out needs {constraint}", ylim=(-0.1, 1.3))


def _move(axes: Axes, arm: int, target: float, distance: str, height: float) -> None:
    arrow = {"arrowstyle": "-|>", "color": style.VERMILION, "shrinkA": 5, "shrinkB": 5}
    axes.annotate("", (arm, target), (arm, MEANS[arm]), arrowprops=arrow)
    axes.plot(arm, target, "D", color=style.VERMILION)
    axes.text(arm + 0.15, height, distance, va="center")
