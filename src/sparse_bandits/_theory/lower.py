"""The exact asymptotic lower bounds: constants in front of log T. docs/paper.md derives them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from sparse_bandits._checks import positive_number
from sparse_bandits._problem import (
    Floats,
    Problem,
    decimal_difference,
    excesses,
    good_arms,
    require_good_arm,
    require_problem,
)

Regime = Literal["strong", "weak"]

# Problems typed exactly on a boundary between regimes must not fall either way by rounding.
TOLERANCE = 1e-12


@dataclass(frozen=True, eq=False)
class LowerBound:
    value: float
    """The constant in front of log T."""
    allocation: Floats
    """Each arm's pulls over log T, in the problem's order; 0 for an optimal arm."""
    regime: Regime
    """Strong if no bad arm needs to be pulled log T times."""


def lower_bound(problem: Problem, *, epsilon: float | None = None) -> LowerBound:
    """The optimum of the paper's linear programme (6)-(9), in closed form.

    With `epsilon` it is Theorem 3's form, in which the known threshold is mu_s - epsilon.
    """
    problem = with_threshold_from(problem, epsilon)
    gaps, excess = problem.gaps, excesses(problem)
    rivals, bad = good_rivals(problem), ~good_arms(problem)

    # An arm nearer the threshold than the best arm is short of evidence that it is good. Buy that
    # from the bad arms instead, from the first such arm at which doing so is cheaper.
    short = rivals[exceeds(gaps[rivals], excess[rivals])]
    cheaper = exceeds(np.cumsum(gaps[short] / excess[short] ** 2), np.sum(1 / gaps[bad]))
    regime: Regime = "weak" if cheaper.any() else "strong"
    good_share = 1.0  # the paper's 1 - lambda
    if regime == "weak":
        k = short[cheaper][0]
        good_share = (excess[k] / gaps[k]) ** 2

    evidence = np.zeros(problem.d)
    evidence[rivals] = np.maximum(1 / gaps[rivals] ** 2, good_share / excess[rivals] ** 2)
    evidence[bad] = (1 - good_share) / gaps[bad] ** 2
    allocation = 2 * problem.sigma**2 * evidence
    return LowerBound(float(np.sum(allocation * gaps)), allocation, regime)


def lai_robbins(problem: Problem) -> float:
    """The bound without knowledge of sparsity: the sum of 2 sigma² / gap over suboptimal arms."""
    require_problem(problem)
    gaps = problem.gaps
    return float(np.sum(2 * problem.sigma**2 / gaps[gaps > 0]))


def good_rivals(problem: Problem) -> NDArray[np.intp]:
    """The good arms that are not optimal, by increasing mean."""
    arms = np.flatnonzero(good_arms(problem) & (problem.gaps > 0))
    return arms[np.argsort(problem.means[arms], kind="stable")]


def exceeds(a: Floats | float, b: Floats | float) -> NDArray[np.bool_]:
    """a > b beyond rounding, for b >= 0."""
    return np.asarray(a > b * (1 + TOLERANCE))


def with_threshold_from(problem: Problem, epsilon: float | None) -> Problem:
    require_good_arm(problem, "the lower bound")
    if epsilon is None:
        return problem
    weakest = problem.means[good_arms(problem)].min()
    threshold = decimal_difference(weakest, positive_number("epsilon", epsilon))
    moved = Problem(problem.means, problem.sigma, threshold)
    if moved.s != problem.s:
        raise ValueError(
            f"epsilon = {epsilon} puts the threshold at {threshold}, "
            "which does not separate the good arms from the bad"
        )
    return moved
