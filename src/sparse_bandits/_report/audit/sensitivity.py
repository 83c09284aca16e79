"""Under which noise, bonus and horizon each sentence of Section 6 is true."""

from math import ceil, isinf
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from sparse_bandits._audit.cases import FAILS, HOLDS, UNCLEAR
from sparse_bandits._audit.roles import ROLES
from sparse_bandits._audit.settings import statuses
from sparse_bandits._report import style
from sparse_bandits._report.audit import _parts

LOOKS = {HOLDS: ("✓", "#8FD3BF"), FAILS: ("✗", "#F3C9A9"), UNCLEAR: ("?", "#EEEEEE")}
NOT_ASKED: dict[str, Any] = {"marker": ".", "ms": 2, "ls": "", "color": "#BBBBBB", "zorder": 0}


def draw(claims: pd.DataFrame, claim_cases: pd.DataFrame) -> Figure:
    sentences = claims[claims.tables.str.contains("|".join(ROLES["sensitivity"].tables))]
    cases = claim_cases[claim_cases.id.isin(sentences.id)]
    settings, horizons = list(cases.setting.unique()), sorted(cases.t.unique())
    rows = ceil(len(sentences) / 2)
    figure = Figure(figsize=(style.WIDTH, 0.7 + rows * (0.7 + 0.2 * len(settings))))
    grid = figure.subplots(rows, 2, sharex=True, sharey=True)
    for axes, name, text in zip(grid.flat, sentences.id, sentences.claim, strict=False):
        axes.set_title(fill(text, 42))
        axes.plot(*np.meshgrid(range(len(horizons)), range(len(settings))), **NOT_ASKED)
        for cell in statuses(cases[cases.id == name]).to_dict("records"):
            x, y = horizons.index(cell["t"]), settings.index(cell["setting"])
            mark, colour = LOOKS[cell["status"]]
            axes.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, fc=colour, ec="white"))
            axes.text(x, y, mark, ha="center", va="center")
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0, labelbottom=True)
    labels = ["∞" if isinf(t) else f"${_parts.power_of_ten(t)}$" for t in horizons]
    axes.set_xticks(range(len(horizons)), labels)
    axes.set_yticks(range(len(settings)), settings)
    axes.set(xlim=(-0.6, len(horizons) - 0.4), ylim=(len(settings) - 0.4, -0.6))
    figure.supxlabel(
        "Horizon $T$; ∞ is the late slope. The paper's bonus is $c$ = 4.\n"
        "✓ true   ✗ false   ? unclear   · does not apply",
        fontsize="medium",
    )
    return figure
