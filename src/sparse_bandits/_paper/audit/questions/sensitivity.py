"""Under which noise, bonus and horizon is each sentence of Section 6 true?

Where a sentence is ambiguous, we take the reading that is most favourable to it.
"""

from collections.abc import Iterator
from itertools import pairwise
from math import ceil, isinf, log
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from sparse_bandits._common.text import horizon_text
from sparse_bandits._paper.audit.cases import (
    FAILS,
    HOLDS,
    LEAST_ALIKE,
    RATIO,
    STATED,
    UNCLEAR,
    Cases,
    estimated,
    ratio_by_setting,
    statuses,
    with_settings,
)
from sparse_bandits._paper.audit.claim import LATE, Cause, Part, Severity, claim
from sparse_bandits._paper.audit.experiments import (
    LONG_RUN,
    Experiment,
    Row,
    at_horizons,
    ratio_table,
)
from sparse_bandits._paper.audit.question import LIKE_SECTION_6, SPARSE_UCB, UCB, Question
from sparse_bandits._paper.audit.scope import Scope, in_any, panel
from sparse_bandits._paper.audit.stand_ins import ORACLE, STUCK, WASTEFUL, measured_by
from sparse_bandits._plots import parts, style
from sparse_bandits._studies.estimates import ESTIMATE_COLUMNS, estimate, ratio
from sparse_bandits._theory.lower import lower_bound

DISTANCE_KEYS = ["from_s", "c", "t", "distance"]
WIDEST_GAP, SMALLER_GAPS = (panel(7, 0.7),), (panel(7, 0.25), panel(7, 0.1))
FIGURE_4 = panel(12, 0.3), panel(6, 0.3), panel(2, 0.3)
MUCH_CLOSER = 0.5
SETTINGS = "Under each σ, c and horizon,"

STATUS_STYLES = {HOLDS: ("✓", "#8FD3BF"), FAILS: ("✗", "#F3C9A9"), UNCLEAR: ("?", "#EEEEEE")}
NOT_APPLICABLE: dict[str, Any] = {"marker": ".", "ms": 2, "ls": "", "color": "#BBBBBB", "zorder": 0}


def measure(experiments: list[Experiment]) -> dict[str, pd.DataFrame]:
    ordered = sorted(experiments, key=lambda e: (_all_but_s(e), -e.problem.s))
    distances: list[Row] = []
    for larger, smaller in pairwise(ordered):
        if _all_but_s(larger) == _all_but_s(smaller):
            distances += _changes(larger, smaller)
    columns = [*ordered[0].about, *DISTANCE_KEYS, *ESTIMATE_COLUMNS]
    return {
        "setting_ratios": ratio_table(experiments),
        "distances": pd.DataFrame(distances, columns=columns),
        "distance_ratios": pd.DataFrame(row for e in experiments for row in _distance_ratios(e)),
    }


def _distance_ratios(experiment: Experiment) -> Iterator[Row]:
    """Yield SparseUCB's distance from the lower bound over UCB's."""
    bound = lower_bound(experiment.problem).value
    for c in experiment.paired_bonuses:
        ours, theirs = (at_horizons(experiment.runs(name, c)) for name in (SPARSE_UCB, UCB))
        for t in ours:
            least = bound * log(t)
            keys = {"c": c, "t": t, "ucb_over_bound": theirs[t].mean() / least}
            yield experiment.about | keys | estimate(ratio(ours[t] - least, theirs[t] - least))


def _all_but_s(experiment: Experiment) -> list[float]:
    return [experiment.about[key] for key in ("sigma", "d", "best", "gap")]


def _changes(larger: Experiment, smaller: Experiment) -> Iterator[Row]:
    """Yield the paired change in SparseUCB's distance from the lower bound when s decreases."""
    old_bound, new_bound = lower_bound(larger.problem).value, lower_bound(smaller.problem).value
    for c in smaller.paired_bonuses:
        old, new = at_horizons(larger.runs(SPARSE_UCB, c)), at_horizons(smaller.runs(SPARSE_UCB, c))
        for t in old:
            changes = {
                "difference": new[t] - old[t] - (new_bound - old_bound) * log(t),
                "ratio": (new[t] / new_bound - old[t] / old_bound) / log(t),
            }
            for distance, change in changes.items():
                keys = {"from_s": larger.problem.s, "c": c, "t": t, "distance": distance}
                yield smaller.about | keys | estimate(change)


def _panels(table: pd.DataFrame, panels: tuple[Scope, ...], long_run: bool = False) -> pd.DataFrame:
    """Select the rows of these panels, at finite horizons or in the long run."""
    return in_any(table[(table.t == LONG_RUN) == long_run], panels)


def _closer(distances: pd.DataFrame, distance: str) -> Cases:
    rows = with_settings(_panels(distances[distances.distance == distance], FIGURE_4))
    return estimated(rows, "from s = {from_s} to {s}", "the change", most=0)


@claim(
    order=(Part.EXPERIMENTS, 3),
    place="Section 6.1, second paragraph; Figure 3, left",
    says="At Δₛ = 0.7, UCB has the lower regret for a long time.",
    test=f"{SETTINGS} {RATIO} is at least 1.",
    control=ORACLE,
    by_setting=True,
    problems=WIDEST_GAP,
)
def ucb_ahead_for_long(setting_ratios: pd.DataFrame) -> Cases:
    return ratio_by_setting(_panels(setting_ratios, WIDEST_GAP), "Δₛ = {gap}", least=1)


@claim(
    order=(Part.EXPERIMENTS, 4),
    place="Section 6.1, second paragraph; Figure 3, left",
    says="At Δₛ = 0.7, SparseUCB's asymptotic behaviour suggests that UCB will be the "
    "worse in the long run.",
    test="Under each σ and c, SparseUCB's regret per log T over UCB's is at most 1.",
    note="The paper offers this as what its curves tend to show, and not as a theorem. UCB "
    "can only fall behind if it has the greater regret per log T. At σ = 1 and c = 0.5, which "
    "is not the paper's bonus, UCB loses the best arm for a long time in rare runs, and the claim "
    "may well be true. A study of this size seldom draws such a run; if it does, the verdict is "
    "conditional.",
    control=WASTEFUL,
    severity=Severity.MAJOR,
    by_setting=True,
    refutable_from=LATE,
    problems=WIDEST_GAP,
)
def ucb_eventually_worse(long_ratios: pd.DataFrame, setting_ratios: pd.DataFrame) -> Cases:
    rows = pd.concat([long_ratios, setting_ratios], ignore_index=True)
    rows = _panels(rows, WIDEST_GAP, long_run=True)
    rows = rows.assign(T=rows.horizon.map(horizon_text))
    return ratio_by_setting(rows, "slopes to T = {T}", most=1)


@claim(
    order=(Part.EXPERIMENTS, 5),
    place="Section 6.1, second paragraph; Figure 3, middle and right",
    says="At the stronger sparsity of Δₛ = 0.25 and 0.1, SparseUCB reaches a much lower "
    "regret than UCB.",
    test=f"{SETTINGS} {RATIO} is at most 1 at both gaps.",
    note="We ask only for a lower regret, not a much lower one. The "
    "paper's text states neither "
    "the horizon nor the noise, and our copy lacks its figures, which may well be right.",
    control=WASTEFUL,
    severity=Severity.MAJOR,
    by_setting=True,
    problems=SMALLER_GAPS,
    quotes=FIGURE_4[-1:],
)
def lower_regret_when_strong(setting_ratios: pd.DataFrame) -> Cases:
    rows = _panels(setting_ratios, SMALLER_GAPS)
    return ratio_by_setting(rows, "Δₛ = {gap}", most=1)


@claim(
    order=(Part.EXPERIMENTS, 5.5),
    place="Section 6.1, last sentence; Figure 3, middle and right",
    says="At Δₛ = 0.25 and 0.1, SparseUCB is much closer to optimal than UCB.",
    test=f"{SETTINGS} its regret less the bound times log T is at most {MUCH_CLOSER} times UCB's, "
    "at each gap where UCB's regret is at least twice that bound.",
    note='Reading "much closer" as half as far is our choice. To be closer at all is to have a '
    "lower regret, which is judged under lower-regret-when-strong. The bound is asymptotic, so a "
    "distance from it means little while UCB's regret is near it or under it.",
    control=WASTEFUL,
    counted_under="lower-regret-when-strong",
    by_setting=True,
    problems=SMALLER_GAPS,
)
def much_closer_to_optimal(distance_ratios: pd.DataFrame) -> Cases:
    rows = _panels(distance_ratios, SMALLER_GAPS).query("ucb_over_bound >= 2")
    return ratio_by_setting(rows, "Δₛ = {gap}", most=MUCH_CLOSER)


@claim(
    order=(Part.EXPERIMENTS, 8),
    place="Section 6.2, second paragraph; Figure 4, left",
    says="At s = 12, SparseUCB brings no real improvement.",
    test=f"{SETTINGS} {RATIO} is at least {LEAST_ALIKE}.",
    control=ORACLE,
    by_setting=True,
    problems=FIGURE_4[:1],
)
def no_improvement_at_12(setting_ratios: pd.DataFrame) -> Cases:
    rows = _panels(setting_ratios, FIGURE_4[:1])
    return ratio_by_setting(rows, "s = {s}", least=LEAST_ALIKE)


@claim(
    order=(Part.EXPERIMENTS, 9),
    place="Section 6.2, last sentence; Figure 4",
    says="As s falls from 12 to 6 to 2, SparseUCB gets closer and closer to optimal.",
    test=f"{SETTINGS} its regret less the bound times log T falls at each step of s.",
    note='We read "closer" as the distance between two curves of the figure. Our copy '
    "lacks that figure, and the text states neither the horizon nor the noise.",
    control=STUCK,
    by_setting=True,
    problems=FIGURE_4,
)
def closer_by_difference(distances: pd.DataFrame) -> Cases:
    return _closer(distances, "difference")


@claim(
    order=(Part.EXPERIMENTS, 10),
    place="Section 6.2, last sentence; Figure 4",
    says='Our stricter reading of "closer to optimal" as s falls: as a ratio to the lower bound.',
    test=f"{SETTINGS} its regret over the bound times log T falls at each step of s.",
    control=STUCK,
    cause=Cause.OURS,
    counted_under="closer-by-difference",
    by_setting=True,
    problems=FIGURE_4,
)
def closer_by_ratio(distances: pd.DataFrame) -> Cases:
    return _closer(distances, "ratio")


def draw(claims: pd.DataFrame, claim_cases: pd.DataFrame) -> Figure:
    sentences = claims[claims.tables.str.contains("|".join(QUESTION.tables))]
    cases = claim_cases[claim_cases.id.isin(sentences.id) & (claim_cases.reading == STATED)]
    settings, horizons = list(cases.setting.unique()), sorted(cases.t.unique())
    rows = ceil(len(sentences) / 2)
    figure = Figure(figsize=(style.WIDTH, 0.7 + rows * (0.85 + 0.2 * len(settings))))
    grid = figure.subplots(rows, 2, sharex=True, sharey=True)
    for axes, name, text in zip(grid.flat, sentences.id, sentences.claim, strict=False):
        axes.set_title(fill(text, 42))
        axes.plot(*np.meshgrid(range(len(horizons)), range(len(settings))), **NOT_APPLICABLE)
        for cell in statuses(cases[cases.id == name]).to_dict("records"):
            x, y = horizons.index(cell["t"]), settings.index(cell["setting"])
            mark, colour = STATUS_STYLES[cell["status"]]
            axes.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, fc=colour, ec="white"))
            axes.text(x, y, mark, ha="center", va="center")
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0, labelbottom=True)
    for unused in grid.flat[len(sentences) :]:
        unused.remove()
    labels = ["∞" if isinf(t) else f"${parts.power_of_ten(t)}$" for t in horizons]
    axes.set_xticks(range(len(horizons)), labels)
    axes.set_yticks(range(len(settings)), settings)
    axes.set(xlim=(-0.6, len(horizons) - 0.4), ylim=(len(settings) - 0.4, -0.6))
    figure.supxlabel(
        "Horizon $T$; ∞ compares regret per log $T$. The paper's bonus is $c$ = 4.\n"
        'Any lower regret counts as "much lower".\n'
        "✓ true   ✗ false   ? unclear   · does not apply",
        fontsize="medium",
    )
    return figure


QUESTION = Question(
    tables=("setting_ratios", "distances", "distance_ratios"),
    measure=measure,
    policies=(UCB, SPARSE_UCB),
    needs=LIKE_SECTION_6,
    controls=measured_by(measure, WASTEFUL, ORACLE, STUCK),
    controlled=("setting_ratios", "distances", "distance_ratios"),
    control_runs=50,  # at s = 12 the oracle's lead is small
    draw=draw,
    caption="Each sentence of Section 6, under each noise σ, bonus c and horizon. Both "
    "policies use the same c. A cell is true or false only if its widened intervals say so.",
)
