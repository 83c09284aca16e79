"""This module puts each major finding into sentences, with every number taken from the evidence."""

from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd

from sparse_bandits._common.rounding import exact, with_margin
from sparse_bandits._common.text import horizon_text
from sparse_bandits._paper.audit.question import PAPER_C, SPARSE_UCB, UCB
from sparse_bandits._paper.audit.questions.sensitivity import FIGURE_4, SMALLER_GAPS
from sparse_bandits._paper.audit.scope import in_any
from sparse_bandits._paper.figures.findings import PICTURES, SECTION_6_1, Tables
from sparse_bandits._theory.heuristic import sparse_ucb_slope, ucb_slope
from sparse_bandits._theory.problem import Problem

PAPER_PANEL_S = 12
SMALL_BONUS = "sigma == 1 and c == 0.5 and gap == 0.25 and t == 1e5"


class Finding(NamedTuple):
    title: str
    text: Callable[[Tables], str]


def estimate_text(rows: pd.DataFrame) -> str:
    first = rows.iloc[0]
    return with_margin(first["mean"], first.high - first["mean"])


def at_horizon(t: Any) -> str:
    return f"T = {horizon_text(int(t))}"


def _two_decimals(values: Any) -> str:
    return " and ".join(f"{value:.2f}" for value in values)


def _minimax(tables: Tables) -> str:
    rows = tables["worst_exponents"].query("axis == 'd' and floor == 0")
    ours, ucb = (rows[rows.policy == policy] for policy in (SPARSE_UCB, UCB))
    worst = PICTURES["minimax-free-of-d"].rows(tables)
    return (
        "The paper has worst-case regret shrink from √d to √s, but with small means SparseUCB's "
        f"still grows as d to the power {estimate_text(ours)} (s = {worst.s.iloc[0]}, d = "
        f"{worst.d.min()} to {worst.d.max()}, {at_horizon(worst.t.iloc[0])}, {worst.runs.iloc[0]} "
        f"runs). The fit is rough: for UCB it gives {estimate_text(ucb)}, where theory says 1/2."
    )


def _never_overtakes(tables: Tables) -> str:
    slopes = tables["long_slopes"].query(f"{SECTION_6_1} and gap == 0.7")
    expected = "With faint good arms the paper expects UCB to lose in the end, but"
    if slopes.empty:
        return f"{expected} its regret grows more slowly than SparseUCB's."
    ours, theirs = (estimate_text(slopes[slopes.policy == policy]) for policy in (SPARSE_UCB, UCB))
    return (
        f"{expected} at {at_horizon(slopes.horizon.iloc[0])} its regret per log T is {theirs}, "
        f"and SparseUCB's is {ours}."
    )


def _small_gain(tables: Tables) -> str:
    ratios = tables["setting_ratios"].query("t <= horizon")
    panels = in_any(ratios, SMALLER_GAPS)
    rows = PICTURES["lower-regret-when-strong"].rows(tables)
    last = rows[rows.t == rows.t.max()]
    problems = [Problem.two_level(15, 7, 0.9, gap) for gap in last.gap]
    limits = (sparse_ucb_slope(problem) / ucb_slope(problem) for problem in problems)
    gain = 1 - panels["mean"][panels.c == PAPER_C].min()
    text = (
        f"In Figure 3's strongly sparse panels, with the paper's bonus c = {PAPER_C:g}, SparseUCB "
        + (f"gains at most {gain:.0%} on" if gain > 0 else "never overtakes")
        + f" UCB by {at_horizon(last.t.max())}. It then has {_two_decimals(last['mean'])} of UCB's "
        f"regret, and counting pulls predicts limits of {_two_decimals(limits)}."
    )
    keys = ["sigma", "c", "t"]
    two_good = in_any(ratios, FIGURE_4[-1:]).merge(last[keys].head(1))
    elsewhere = [f"{row.mean:.2f} at s = {row.s}" for row in two_good.itertuples()]
    elsewhere += [
        f"a very uncertain {row.mean:.2f} at σ = {row.sigma:g}, c = {row.c:g} and "
        f"{at_horizon(row.t)}"
        for row in panels.query(SMALL_BONUS).itertuples()
    ]
    return text + bool(elsewhere) * f" Elsewhere the ratio is {', and '.join(elsewhere)}."


def _short_of_program(tables: Tables) -> str:
    (row,) = tables["boundaries"].query(f"s == {PAPER_PANEL_S}").to_dict("records")
    return (
        f"It stays a valid bound, but in Figure 4 at s = {PAPER_PANEL_S} it gives "
        f"{exact(row['printed_lower_bound'])} where the solution is {exact(row['linprog'])}. That "
        f"example, which the paper calls {row['printed_regime']}, is {row['regime']}ly sparse."
    )


def catalogue_text(tables: Tables) -> str:
    """Describe SparseUCB against UCB on the catalogue, and on two-level ones if the run has any."""
    rows = tables["catalogue_ratios"].query("t == horizon").nlargest(1, "low")
    first = rows.iloc[0]
    text = (
        f"With {first.s} good items among {first.d:,}, whose means fall from {exact(first.best)} "
        f"to {first.best - first.gap:.2f}, SparseUCB has {estimate_text(rows)} times UCB's regret "
        f"at {at_horizon(first.t)}."
    )
    return f"{text} {two_level_text(tables)}" if "two_level_ratios" in tables else text


def two_level_text(tables: Tables) -> str:
    rows = tables["two_level_ratios"].query("t == horizon")
    first, ends = rows.iloc[0], rows["mean"].agg(["min", "max"])
    return (
        f"With one good mean of {exact(first.best)} and {first.s - 1} of "
        f"{exact(first.best - first.gap)}, among {rows.d.min():,} to {rows.d.max():,} items, it "
        f"has {ends['min']:.2f} to {ends['max']:.2f} times UCB's regret at {at_horizon(first.t)}."
    )


FINDINGS = {
    "minimax-free-of-d": Finding("No gain in the worst case", _minimax),
    "ucb-eventually-worse": Finding("UCB is not eventually worse", _never_overtakes),
    "lower-regret-when-strong": Finding("The gain over UCB is small at s = 7", _small_gain),
    "theorem-1-solves-programme": Finding(
        "Equation (2) does not always solve its linear program", _short_of_program
    ),
}
