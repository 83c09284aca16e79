"""SparseUCB's regret against Theorem 4 as printed."""

import pandas as pd
from matplotlib.figure import Figure

from sparse_bandits._audit.roles import SPARSE_UCB
from sparse_bandits._report import style
from sparse_bandits._report.audit import _parts
from sparse_bandits._report.titles import split_titles, with_noise


def draw(regret: pd.DataFrame, faint_regrets: pd.DataFrame) -> Figure:
    shown = faint_regrets.drop_duplicates("problem", keep="last").head(_parts.MOST_PANELS)
    _, titles = split_titles(with_noise(shown))
    corrected = shown.upper_bound.map("corrected bound: {:,.0f}".format)
    titles = [f"{title}\n{bound}" for title, bound in zip(titles, corrected, strict=True)]
    figure = _parts.figure_for(len(shown), 2.6, 0.4)
    for axes, problem in zip(_parts.panel_axes(figure, titles), shown.problem, strict=True):
        curve = regret[(regret.problem == problem) & (regret.policy == SPARSE_UCB)]
        bounds = faint_regrets[faint_regrets.problem == problem]
        _parts.band(axes, curve.t, curve, SPARSE_UCB)
        axes.plot(bounds.t, bounds.printed_upper_bound, **_parts.AS_PRINTED)
        axes.set_ylim(bottom=0)
        _parts.log_time(axes, bounds.t.min(), bounds.t.max())
    figure.supylabel(style.REGRET, fontsize="medium")
    mean = {"label": f"SparseUCB, mean of {regret.runs.max():,} runs with its 95% band"}
    printed = _parts.AS_PRINTED | {"label": "Theorem 4 as printed"}
    _parts.legend(figure, [style.PAPER_POLICIES[SPARSE_UCB] | mean, printed])
    return figure
