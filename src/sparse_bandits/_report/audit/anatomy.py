"""Regret by phase, one run's phases, and each lemma's quantity over its bound."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure, SubFigure

from sparse_bandits._audit.roles import SPARSE_UCB
from sparse_bandits._report import phases, style
from sparse_bandits._report.audit import _parts
from sparse_bandits._report.titles import split_titles

PANELS = 6
TIMELINES = 2
LEMMAS = {"R": "1 and 7", "F": "2 and 8", "U": "3 and 9", "V": "4 and 10", "A": "5 and 11"}


def draw(regret_by_phase: pd.DataFrame, timeline: pd.DataFrame, lemmas: pd.DataFrame) -> Figure:
    own = regret_by_phase[regret_by_phase.policy == SPARSE_UCB]
    problems = list(own.problem[own.sigma == own.sigma.iloc[0]].unique()[:PANELS])
    _, titles = split_titles(problems)
    figure = Figure(figsize=(style.WIDTH, 8.4))
    top, middle, bottom = figure.subfigures(3, 1, squeeze=False, height_ratios=[4.2, 1.7, 2.5])[
        :, 0
    ]

    for axes, problem in zip(_parts.panel_axes(top, titles), problems, strict=True):
        phases.stack(axes, own[own.problem == problem])
        _parts.log_time(axes, 10, own.t.max())
    heading = rf"(a) SparseUCB's mean regret by phase, $\sigma$ = {own.sigma.iloc[0]:g}"
    top.suptitle(heading, fontsize="medium")
    phases.legend(top)
    _timelines(middle, timeline, dict(zip(problems[:TIMELINES], titles, strict=False)))
    _lemmas(bottom, lemmas)
    return figure


def _timelines(figure: SubFigure, timeline: pd.DataFrame, titles: dict[str, str]) -> None:
    figure.suptitle("(b) The phase of run 0 in each round", fontsize="medium")
    row = figure.subplots(1, len(titles), sharey=True, squeeze=False)[0]
    for axes, (problem, title) in zip(row, titles.items(), strict=True):
        stretches = timeline[timeline.problem == problem]
        for lane, (phase, colour) in enumerate(style.PHASE_COLOURS.items()):
            own = stretches[stretches.phase == phase]
            spans = list(zip(own["first"], own["last"] - own["first"] + 1, strict=True))
            # The outline keeps a stretch of one round visible.
            axes.broken_barh(spans, (lane - 0.4, 0.8), fc=colour, ec=colour, lw=0.3)
        axes.set_yticks(range(len(style.PHASE_COLOURS)), list(style.PHASE_COLOURS))
        _parts.log_time(axes, 1, stretches["last"].max())
        axes.set(title=title, xlabel="$t$")


def _lemmas(figure: SubFigure, lemmas: pd.DataFrame) -> None:
    figure.suptitle("(c) Each lemma's quantity over its bound, by problem", fontsize="medium")
    axes = figure.add_subplot(ylabel="share of the bound", xlim=(-0.5, len(LEMMAS) - 0.5))
    shares = lemmas.assign(**{key: lemmas[key] / lemmas.bound for key in ("mean", "low", "high")})
    highest = shares.loc[shares.groupby(["problem", "quantity"], sort=False)["mean"].idxmax()]
    problems = list(highest.problem.unique())
    offsets = dict(zip(problems, np.linspace(-0.35, 0.35, len(problems)), strict=True))
    looks = zip("os^vD", (style.VERMILION, style.GREEN, *style.OTHER_COLOURS), strict=False)
    for (sigma, rows), (marker, colour) in zip(highest.groupby("sigma"), looks, strict=False):
        x = rows.quantity.map(list(LEMMAS).index) + rows.problem.map(offsets)
        axes.vlines(x, rows.low, rows.high, color=colour, lw=0.8)
        axes.plot(x, rows["mean"], marker, ms=3, color=colour, label=rf"$\sigma$ = {sigma:g}")
    axes.axhline(1, label="the bound", **_parts.UPPER_BOUND)
    axes.set_xticks(range(len(LEMMAS)), [f"${name}$\nLemmas {n}" for name, n in LEMMAS.items()])
    figure.legend(loc="outside lower center", ncols=4)
