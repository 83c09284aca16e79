"""SparseUCB's regret, stacked by phase."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.patches import Patch

from sparse_bandits._report.style import PHASE_COLOURS


def stack(axes: Axes, regret_by_phase: pd.DataFrame) -> None:
    layers = regret_by_phase.pivot_table("mean", "t", "phase")[list(PHASE_COLOURS)]
    axes.stackplot(layers.index, layers.T, colors=list(PHASE_COLOURS.values()), ec="black", lw=0.4)
    axes.set(xscale="log", xlabel="$T$")


def legend(figure: FigureBase) -> None:
    patches = [Patch(fc=c, ec="black", lw=0.4, label=name) for name, c in PHASE_COLOURS.items()]
    figure.legend(handles=patches, loc="outside lower center", ncols=len(patches))
