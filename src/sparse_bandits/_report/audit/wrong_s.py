"""Regret against the s that a policy is told."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sparse_bandits._report import style
from sparse_bandits._report.audit import _parts
from sparse_bandits._report.titles import split_titles


def draw(wrong_s: pd.DataFrame) -> Figure:
    problems = list(wrong_s.problem.unique()[: _parts.MOST_PANELS])
    common, titles = split_titles(problems)
    figure = _parts.figure_for(len(problems), 2.6, 0.9)
    lines = style.policy_lines(wrong_s["name"])
    for axes, problem in zip(_parts.panel_axes(figure, titles), problems, strict=True):
        rows = wrong_s[wrong_s.problem == problem]
        axes.axvline(rows.s.iloc[0], color="#DDDDDD", lw=6, zorder=0)
        for name, own in rows.sort_values("told_s").groupby("name"):
            line = lines[str(name)]
            if own.told_s.isna().all():
                axes.axhline(own["mean"].iloc[0], **line)
            else:
                axes.vlines(own.told_s, own.low, own.high, color=line["color"], lw=0.8)
                axes.plot(own.told_s, own["mean"], marker="o", ms=3, **line)
        axes.set(xlabel="the $s$ that the policy is told", yscale="log")
        axes.set_ylim(bottom=rows["mean"].min() / 1.5)  # an interval may reach below 0
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    first = wrong_s.iloc[0]
    setting = f"$T = {_parts.power_of_ten(first.t)}$; mean of {first.runs} runs"
    figure.suptitle(f"{common}; {setting}".replace("\n", " ").lstrip("; "), fontsize="medium")
    figure.supylabel(style.REGRET, fontsize="medium")
    truth = {"color": "#DDDDDD", "linewidth": 6, "label": "the true $s$"}
    _parts.legend(figure, [*(lines[name] for name in wrong_s["name"].unique()), truth], columns=5)
    return figure
