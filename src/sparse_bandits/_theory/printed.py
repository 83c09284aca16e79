"""Theorems 1, 3 and 4 as printed, faults included. For comparison only."""

from dataclasses import dataclass

import numpy as np

from sparse_bandits._problem import Problem, excesses, good_arms
from sparse_bandits._theory.lower import Regime, exceeds, good_rivals, with_threshold_from
from sparse_bandits._theory.upper import theorem_4


@dataclass(frozen=True)
class PrintedLowerBound:
    value: float
    """Formula (1) or (2); NaN where the k that (2) calls for does not exist."""
    regime: Regime
    """What the printed test says."""


def printed_lower_bound(problem: Problem, *, epsilon: float | None = None) -> PrintedLowerBound:
    """Theorem 1 or, with a threshold or `epsilon`, Theorem 3.

    The theorems leave k open: we take the largest. We sum Theorem 3's test over the good arms,
    and scale both from variance 1/4 to the problem's.
    """
    problem = with_threshold_from(problem, epsilon)
    if not printed_bound_applies(problem):
        raise ValueError(
            "the printed lower bound needs a problem whose good means are positive "
            "and whose bad means are all 0"
        )
    rivals = good_rivals(problem)  # the paper's s, s - 1, ..., 2
    gaps, excess = problem.gaps[rivals], excesses(problem)[rivals]
    bad_cost, good_costs = (problem.d - problem.s) / problem.means.max(), gaps / excess**2
    scale = 2 * problem.sigma**2

    if exceeds(bad_cost, good_costs.sum()):
        return PrintedLowerBound(float(scale * np.maximum(1 / gaps, good_costs).sum()), "strong")
    candidates = np.flatnonzero(exceeds(np.cumsum(good_costs), bad_cost))
    if len(candidates) == 0:
        return PrintedLowerBound(np.nan, "weak")
    k = candidates[0]
    ratio = (excess[k] / gaps[k]) ** 2
    value = np.sum(1 / gaps[k:]) + ratio * good_costs[:k].sum() + (1 - ratio) * bad_cost
    return PrintedLowerBound(float(scale * value), "weak")


def printed_bound_applies(problem: Problem) -> bool:
    good = good_arms(problem)
    return bool((problem.means[good] > 0).all() and (problem.means[~good] == 0).all())


def printed_upper_bound(problem: Problem, horizon: float) -> float:
    """Theorem 4 without the factor 8 in its round-robin term. It is not a valid bound."""
    return theorem_4(problem, horizon, round_robin_factor=1)
