"""The families of rewards, and the divergence between two means within one."""

from math import sqrt
from typing import Any

import numpy as np

FAMILIES = ("gaussian", "bernoulli", "poisson")
GAUSSIAN, BERNOULLI, POISSON = range(3)
# A Poisson reward is drawn by adding up its law from 0.
MAX_POISSON_MEAN = 500
TINY = 1e-300
NEWTON_STEPS = 60


def divergence(family: int, sigma: float, a: Any, b: Any) -> Any:
    """The Kullback-Leibler divergence from the mean a to the mean b: numbers or arrays."""
    if family == GAUSSIAN:
        return (a - b) ** 2 / (2 * sigma**2)
    rest = _entropy(1.0 - a, 1.0 - b) if family == BERNOULLI else b - a
    return np.maximum(_entropy(a, b) + rest, 0.0)


def highest_within(family: int, sigma: float, mean: float, level: float) -> float:
    """The greatest q whose divergence from `mean` is at most `level`."""
    if family == GAUSSIAN:
        return mean + sigma * sqrt(2 * level)
    # The divergence is convex in q, so Newton's steps fall to the answer from any point above it.
    q = mean + level + sqrt(level**2 + 2 * mean * level)
    if family == BERNOULLI:
        q = max(mean, min(mean + sqrt(level / 2), 1 - 1e-12))
    for _ in range(NEWTON_STEPS):
        excess = divergence(family, sigma, mean, q) - level
        if excess <= 1e-12 * level or q <= mean:
            break
        q -= excess * (q * (1 - q) if family == BERNOULLI else q) / (q - mean)
    return q


def _entropy(a: Any, b: Any) -> Any:
    return a * np.log(np.maximum(a, TINY) / np.maximum(b, TINY))
