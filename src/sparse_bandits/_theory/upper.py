"""Theorem 4: SparseUCB's regret at c = 4 is at most slope * log T + constant."""

from math import log, pi

import numpy as np

from sparse_bandits._checks import MAX_MAGNITUDE, whole_number
from sparse_bandits._problem import Problem, excesses, good_arms, require_good_arm
from sparse_bandits._theory.lower import good_rivals

MAX_SIGMA = 1.0


def upper_bound(problem: Problem, horizon: float) -> float:
    """Theorem 4, with the factor 8 that Lemmas 1 and 7 give its round-robin term."""
    return theorem_4(problem, horizon, round_robin_factor=8)


def theorem_4_slope(problem: Problem) -> float:
    rivals = good_rivals(problem)
    gaps, excess = problem.gaps[rivals], excesses(problem)[rivals]
    return float(16 * np.sum(1 / gaps + gaps / excess**2))


def theorem_4(problem: Problem, horizon: float, round_robin_factor: int) -> float:
    require_good_arm(problem, "the upper bound")
    horizon = whole_number("horizon", horizon, 1, int(MAX_MAGNITUDE))
    if problem.sigma > MAX_SIGMA:
        raise ValueError(f"Theorem 4 needs sigma <= {MAX_SIGMA:g}, not {problem.sigma}")
    gaps, excess = problem.gaps, excesses(problem)
    good, rivals = good_arms(problem), good_rivals(problem)

    activation = np.sum((1 + 4 * np.log(16 / excess[good] ** 2)) / excess[good] ** 2)
    round_robins = gaps.sum() * (1 + 3 * problem.s + round_robin_factor * activation)
    good_pulls = np.sum(gaps[rivals] * (3 + 8 / excess[rivals] ** 2 + 8 / gaps[rivals] ** 2))
    active_bad_arms = pi**2 / 6 * (gaps[~good].sum() + problem.d * gaps[good].max())
    constant = round_robins + good_pulls + active_bad_arms
    return float(theorem_4_slope(problem) * log(horizon) + constant)
