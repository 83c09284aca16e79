"""Estimate regret per log T by counting pulls. These are heuristics, not theorems."""

import numpy as np

from sparse_bandits._theory.lower import suboptimal_good_arms
from sparse_bandits._theory.problem import Problem, excesses


def ucb_slope(problem: Problem, c: float = 4.0) -> float:
    """Return c Σ 1/Δ: an arm is pulled until its bonus has shrunk to its gap Δ."""
    gaps = problem.gaps
    return float(c * np.sum(1 / gaps[gaps > 0]))


def sparse_ucb_slope(problem: Problem, c: float = 4.0) -> float:
    """Return c Σ Δ / min(Δ, mean - threshold)², summed over the suboptimal good arms."""
    rivals = suboptimal_good_arms(problem)
    gaps, excess = problem.gaps[rivals], excesses(problem)[rivals]
    return float(c * np.sum(gaps / np.minimum(gaps, excess) ** 2))
