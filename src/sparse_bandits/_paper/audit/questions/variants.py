"""Do the variants of Section 5.2 meet its formulas? The leaderboard's study plays them.

That section defines none of them in full. Each policy's file gives our reading.
"""

from collections.abc import Callable, Iterator
from math import log

import numpy as np
import pandas as pd

from sparse_bandits._engine.outcomes import Runs
from sparse_bandits._engine.policy import policy
from sparse_bandits._families.family import Floats
from sparse_bandits._paper.audit.cases import LEAST_ALIKE, MOST_ALIKE, PROBLEM, Cases, estimated
from sparse_bandits._paper.audit.claim import LATE, Part, claim
from sparse_bandits._paper.audit.control import Control
from sparse_bandits._paper.audit.experiments import Experiment, Row
from sparse_bandits._paper.audit.question import SPARSE_MOSS, SPARSE_UCB
from sparse_bandits._paper.audit.stand_ins import POLICIES, WASTEFUL, simulate_control, with_runs
from sparse_bandits._studies.estimates import estimate, late_slopes, ratio
from sparse_bandits._theory.lower import evidence_rates, good_rivals
from sparse_bandits._theory.problem import excesses
from sparse_bandits._theory.upper import theorem_4_slope, upper_bound

VARIANT_COLUMNS = ["problem", "policy", "measure", "limit", "runs", "mean", "se", "low", "high"]
# Slopes converge slowly.
SLOPE_MARGIN = 1.25
KL, ADAPTIVE = "sparse-kl-ucb", "sparse-adaptive"
OUR_READING = "The paper sketches this variant. The full rule is our reading."

CARELESS = Control("careless", "An inner rule with so large a bonus that it pulls K's arms in turn")
UNCHANGED = Control("unchanged", "SparseUCB itself in the variant's place")
IMPROVED = Control("improved", "The KL variant, which does improve the leading term")


def measure(experiments: list[Experiment]) -> dict[str, pd.DataFrame]:
    variants = (
        experiment.about
        | {"policy": label, "measure": name, "limit": limit}
        | {"horizon": experiment.entries[label].runs.times[-1]}
        | estimate(samples)
        for experiment in experiments
        for label, name, limit, samples in _variants(experiment, experiment.common_horizon)
    )
    inner_rules = (row for experiment in experiments for row in _inner_rules(experiment))
    return {
        "variants": pd.DataFrame(variants, columns=[*VARIANT_COLUMNS, "horizon"]),
        "inner_rules": pd.DataFrame(inner_rules, columns=VARIANT_COLUMNS),
    }


def _wrappers(experiment: Experiment) -> list[str]:
    """Return the labels of the policies that run SparseUCB's phases around a shipped policy."""
    specs = {label: entry.spec for label, entry in experiment.entries.items()}
    return [
        label
        for label, spec in specs.items()
        if "inner" in spec and spec["inner"]["source"] is None
    ]


def _inner_rules(experiment: Experiment) -> Iterator[Row]:
    t = experiment.common_horizon
    about: Row = {"measure": "regret after round-robins"}
    about |= {
        "problem": experiment.about["problem"],
        "limit": theorem_4_slope(experiment.problem) * log(t),
    }
    for label in _wrappers(experiment):
        yield (
            about | {"policy": label} | estimate(experiment.by_phase(label, t)[:, 1:].sum(axis=1))
        )


def _variants(experiment: Experiment, t: int) -> Iterator[tuple[str, str, float, Floats]]:
    """Yield a policy, a quantity, the paper's limit on it, and its value in each run."""
    problem, entries = experiment.problem, experiment.entries
    rivals = good_rivals(problem)
    gaps, excess = problem.gaps[rivals], excesses(problem)[rivals]
    for label in _wrappers(experiment):
        regret = experiment.by_phase(label, t).sum(axis=1)
        yield label, "regret", upper_bound(problem, t), regret

    if SPARSE_MOSS in entries:
        horizon = int(entries[SPARSE_MOSS].runs.times[-1])
        logs = [np.log(np.maximum(horizon * x**2, np.e)) for x in (gaps, excess)]
        rate = np.sum(logs[0] / gaps + logs[1] * gaps / excess**2)
        later_phases = experiment.by_phase(SPARSE_MOSS, horizon)[:, 1:].sum(axis=1)
        yield SPARSE_MOSS, "regret after round-robins", rate, later_phases

    if KL in entries:
        to_best, to_threshold = (rates[rivals] for rates in evidence_rates(problem))
        slopes = late_slopes(entries[KL].runs)
        yield KL, "slope, printed", np.sum(gaps * (1 / to_best + gaps / to_threshold)), slopes
        yield KL, "slope, corrected", np.sum(gaps * (1 / to_best + 1 / to_threshold)), slopes

    if ADAPTIVE in entries:
        pair = (ADAPTIVE, SPARSE_UCB)
        paired_slopes = (late_slopes(entries[label].runs) for label in pair)
        yield ADAPTIVE, "slope ratio", 1, ratio(*paired_slopes)
        yield (
            ADAPTIVE,
            "first phase ratio",
            1,
            ratio(*(experiment.by_phase(p, t)[:, 0] for p in pair)),
        )


def _in_place_of(
    labels: Callable[[Experiment], list[str]], stand_in: Callable[[Experiment], Runs]
) -> Callable[[list[Experiment]], dict[str, pd.DataFrame]]:
    """Return a control's measure: `stand_in` replaces the policies in `labels`, if any."""

    def changed(experiment: Experiment) -> Experiment:
        baseline, present = experiment.entries[SPARSE_UCB].runs, labels(experiment)
        runs = dict.fromkeys(present, stand_in(experiment)) if present else {}
        return with_runs(experiment, {SPARSE_UCB: baseline} | runs)

    def measured(experiments: list[Experiment]) -> dict[str, pd.DataFrame]:
        tables = measure([changed(experiment) for experiment in experiments])
        return {
            name: table.assign(policy="the control for " + table.policy.astype("str"))
            for name, table in tables.items()
        }

    return measured


def _among(*labels: str) -> Callable[[Experiment], list[str]]:
    return lambda experiment: [label for label in labels if label in experiment.entries]


CONTROLS = {
    CARELESS: _in_place_of(
        lambda experiment: _wrappers(experiment)[:1],
        lambda experiment: simulate_control(experiment, policy("sparse", inner="moss", c=1e9)),
    ),
    WASTEFUL: _in_place_of(
        _among(SPARSE_MOSS),
        lambda experiment: simulate_control(experiment, POLICIES[WASTEFUL](experiment.problem)),
    ),
    UNCHANGED: _in_place_of(
        _among(KL, ADAPTIVE), lambda experiment: experiment.entries[SPARSE_UCB].runs
    ),
    IMPROVED: _in_place_of(
        lambda experiment: _among(ADAPTIVE)(experiment) * (KL in experiment.entries),
        lambda experiment: experiment.entries[KL].runs,
    ),
}


def _at_most(variants: pd.DataFrame, measure: str, quantity: str, factor: float = 1) -> Cases:
    rows = variants[variants.measure == measure]
    return estimated(rows, "{policy} on {problem}", quantity, most=factor * rows.limit)


@claim(
    order=(Part.VARIANTS, 1),
    place="Section 5.2, first paragraph",
    says="UCB2, improved UCB, explore-then-commit or MOSS could take UCB's place in SparseUCB.",
    test="On the six panels, with each of them, regret outside round-robins is within "
    "Theorem 4's log T term, and all of it is within the corrected bound. One horizon says "
    "nothing of rates.",
    note=OUR_READING,
    control=CARELESS,
)
def other_inner_rules(variants: pd.DataFrame, inner_rules: pd.DataFrame) -> Cases:
    later = _at_most(inner_rules, "regret after round-robins", "the regret after round-robins")
    return pd.concat([later, _at_most(variants, "regret", "the regret")])


@claim(
    order=(Part.VARIANTS, 2),
    place="Section 5.2, the display, first line",
    says="With the threshold 2√(log(T/N)/N), regret is of order "
    "Σ log(TΔᵢ²)/Δᵢ + log(Tμᵢ²) Δᵢ/μᵢ², additive terms aside.",
    test="On the six panels, regret outside round-robins is at most 16 times that, "
    "Theorem 4's constant.",
    note=OUR_READING,
    control=WASTEFUL,
)
def known_horizon(variants: pd.DataFrame) -> Cases:
    return _at_most(variants, "regret after round-robins", "the regret", 16)


@claim(
    order=(Part.VARIANTS, 5),
    place="Section 5.2, second paragraph; footnote 5",
    says="Under further assumptions, KL-UCB in the place of UCB makes regret over log T "
    "about Σ Δᵢ (1/KL(μᵢ, μ₁) + 1/KL(μᵢ, 0)).",
    test=f"On the six panels, the late slope is at most {SLOPE_MARGIN} times that.",
    note=f"{OUR_READING} We mend the slip that is counted under kl-formula.",
    control=UNCHANGED,
    refutable_from=LATE,
)
def kl_variant(variants: pd.DataFrame) -> Cases:
    return _at_most(variants, "slope, corrected", "the slope", SLOPE_MARGIN)


@claim(
    order=(Part.VARIANTS, 6),
    place="Section 5.2, last paragraph",
    says="Adaptive sampling in place of the round-robins slightly improves the terms of "
    "the regret that are bounded in T.",
    test="On the six panels, its regret while sampling over that of the round-robins is at "
    f"most {LEAST_ALIKE}.",
    note=OUR_READING,
    control=UNCHANGED,
)
def adaptive_helps_constant(variants: pd.DataFrame) -> Cases:
    return _at_most(variants, "first phase ratio", "the ratio", LEAST_ALIKE)


@claim(
    order=(Part.VARIANTS, 7),
    place="Section 5.2, last sentence",
    says="Adaptive sampling does not improve the leading term.",
    test="On the six panels, its late slope over SparseUCB's is within a tenth of 1.",
    note=OUR_READING,
    control=IMPROVED,
    refutable_from=LATE,
)
def adaptive_keeps_slope(variants: pd.DataFrame) -> Cases:
    rows = variants[variants.measure == "slope ratio"]
    return estimated(rows, PROBLEM, "the ratio", LEAST_ALIKE, MOST_ALIKE)
