"""How does regret, as slope × log T plus an additive term, grow with d and with s?"""

from math import log
from operator import itemgetter

import pandas as pd
from matplotlib.figure import Figure

from sparse_bandits._families.family import Floats
from sparse_bandits._paper.audit.cases import WITHIN, Cases, exponent_is
from sparse_bandits._paper.audit.claim import ABOUT_PHASES, ABOUT_UCB, LATE, Part, Severity, claim
from sparse_bandits._paper.audit.experiments import (
    Experiment,
    in_round_robins,
    last_of_each_size,
    slope_table,
    sweeps,
)
from sparse_bandits._paper.audit.question import LIKE_SECTION_6, SPARSE_UCB, UCB, Question
from sparse_bandits._paper.audit.scope import ALONG_D, ALONG_S, playing
from sparse_bandits._paper.audit.stand_ins import ORACLE, SWAPPED, measured_by
from sparse_bandits._plots import legends, parts, style
from sparse_bandits._studies.estimates import estimate, exponent, late_slopes

TITLES = {
    "whole": "all of the regret",
    "log T": r"the $\log T$ term",
    "additive": "the additive term",
}


def measure(experiments: list[Experiment]) -> dict[str, pd.DataFrame]:
    # A sweep is fair only among problems that differ in nothing but d and s.
    first, others = experiments[0], itemgetter("best", "gap", "sigma")
    alike = last_of_each_size(e for e in experiments if others(e.about) == others(first.about))
    terms, exponents, round_robins = [], [], []
    for axis, swept in sweeps(alike).items():
        # Only s - 1 of the good arms are suboptimal.
        sizes = [e.problem.d if axis == "d" else e.problem.s - 1 for e in swept]
        growth = exponent(sizes, [_in_round_robins(experiment) for experiment in swept])
        round_robins.append({"axis": axis, "t": first.horizon} | estimate(growth))
        for policy in first.policies:
            split = [_terms(experiment, policy) for experiment in swept]
            for term in split[0]:
                keys = {"axis": axis, "policy": policy, "term": term, "t": first.horizon}
                samples = [by_term[term] for by_term in split]
                exponents.append(keys | estimate(exponent(sizes, samples)))
                terms += [e.about | keys | estimate(x) for e, x in zip(swept, samples, strict=True)]
    return {
        "terms": pd.DataFrame(terms),
        "term_exponents": pd.DataFrame(exponents),
        "round_robin_exponents": pd.DataFrame(round_robins),
        "sweep_slopes": slope_table(alike),
    }


def _in_round_robins(experiment: Experiment) -> Floats:
    return in_round_robins(experiment.runs(SPARSE_UCB))[:, -1]


def _terms(experiment: Experiment, policy: str) -> dict[str, Floats]:
    runs = experiment.runs(policy)
    total, logarithmic = runs.regret[:, -1], late_slopes(runs) * log(experiment.horizon)
    return {"whole": total, "log T": logarithmic, "additive": total - logarithmic}


def slope_exponent_is(
    term_exponents: pd.DataFrame, policy: str, axis: str, expected: float
) -> Cases:
    wanted = term_exponents[["policy", "term", "axis"]] == [policy, "log T", axis]
    return exponent_is(term_exponents[wanted.all(axis=1)], "the log T term, in {axis}", expected)


@claim(
    order=(Part.INTRODUCTION, 1),
    place="Abstract; Section 1, with footnote 1; Section 5.1, second paragraph",
    says="In its leading term in T, SparseUCB's regret scales with s instead of d.",
    test=f"At fixed s, the exponent of its log T term in d is {WITHIN} 0.",
    note="Footnote 1 limits the claim to the leading term. What the additive term costs is "
    "judged apart, under ahead-on-catalogue.",
    control=SWAPPED,
    severity=Severity.MAJOR,
    refutable_from=LATE,
    problems=(ALONG_D,),
)
def regret_free_of_d(term_exponents: pd.DataFrame) -> Cases:
    return slope_exponent_is(term_exponents, SPARSE_UCB, "d", 0)


@claim(
    order=(Part.INTRODUCTION, 2),
    place="Abstract; Section 1, second display, with footnote 1",
    says="Without the assumption of sparsity, the leading term of regret is linear in d.",
    test=f"At fixed s, the exponent of UCB's log T term in d is {WITHIN} 1.",
    control=SWAPPED,
    refutable_from=LATE,
    problems=(ALONG_D,),
    not_for_others=ABOUT_UCB,
)
def ucb_linear_in_d(term_exponents: pd.DataFrame) -> Cases:
    return slope_exponent_is(term_exponents, UCB, "d", 1)


@claim(
    order=(Part.UPPER_BOUND, 4),
    place="Section 4.2, the display after Lemma 5",
    says="Beside its log T term, SparseUCB's bound has a term for the round-robins that is "
    "proportional to d.",
    test=f"At fixed s, the exponent in d of its regret in round-robins is {WITHIN} 1.",
    control=ORACLE,
    refutable_from=LATE,
    problems=(ALONG_D,),
    policies=playing(SPARSE_UCB),
    not_for_others=ABOUT_PHASES,
)
def additive_term(round_robin_exponents: pd.DataFrame) -> Cases:
    return exponent_is(round_robin_exponents.query("axis == 'd'"), "the round-robins, in d", 1)


@claim(
    order=(Part.OPTIMALITY, 2),
    place="Section 5.1, second paragraph",
    says="Under strong sparsity SparseUCB's regret over log T is linear in s.",
    test=f"At fixed d, the exponent of its log T term in s − 1 is {WITHIN} 1.",
    control=SWAPPED,
    severity=Severity.MAJOR,
    refutable_from=LATE,
    problems=(ALONG_S,),
)
def slope_linear_in_s(term_exponents: pd.DataFrame) -> Cases:
    return slope_exponent_is(term_exponents, SPARSE_UCB, "s", 1)


def draw(terms: pd.DataFrame, term_exponents: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(style.WIDTH, 5.3))
    grid = figure.subplots(2, 3, sharey="row")
    for row, axis, fixed in zip(grid, "ds", "sd", strict=True):
        for axes, (term, title) in zip(row, TITLES.items(), strict=True):
            rows, exponents = (
                table[(table.axis == axis) & (table.term == term)]
                for table in (terms, term_exponents)
            )
            for policy, curve in rows.groupby("policy", sort=False):
                parts.points(axes, curve[axis], curve, str(policy))
            axes.set_title(f"{title}\n{parts.exponents_text(exponents)}")
            axes.set(xlabel=f"${axis}$, with ${fixed}$ = {rows[fixed].iloc[0]}", xlim=(0, None))
        row[0].set_ylabel(style.REGRET)
    first = terms.iloc[0]
    figure.suptitle(
        rf"$T = {parts.power_of_ten(first.t)}$, $\mu_1$ = {first.best:g}, $\Delta_s$ = "
        f"{first.gap:g}; mean of {first.runs} runs; titles give exponents in $d$ and in $s - 1$",
        fontsize="medium",
    )
    legends.below(figure, style.PAPER_POLICIES.values())
    return figure


QUESTION = Question(
    tables=("terms", "term_exponents", "round_robin_exponents", "sweep_slopes"),
    measure=measure,
    policies=(UCB, SPARSE_UCB),
    needs=LIKE_SECTION_6,
    controls=measured_by(measure, SWAPPED, ORACLE),
    controlled=("term_exponents", "round_robin_exponents", "sweep_slopes"),
    draw=draw,
    caption="Regret against d and against s. The log T term is the regret per log T times log T, "
    "and the additive term is the rest. An exponent is the slope of a least-squares line through "
    "the logarithms; a term that is not positive has none. Bands are 95% intervals.",
)
