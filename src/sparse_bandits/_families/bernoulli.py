"""Bernoulli rewards are 0 or 1."""

from math import log, sqrt
from typing import Any

import numpy as np

from sparse_bandits._families.bits import bits_at, uniform
from sparse_bandits._families.family import (
    Family,
    Stream,
    log_factorial_excess,
    next_uniform,
    relative_entropy,
    require_in_range,
)


def pull_once(stream: Stream) -> float:
    reward = 1.0 if next_uniform(stream) <= stream.mu else 0.0
    stream.w += reward
    return reward


def pull_while_above(stream: Stream, floor: float, most: int) -> None:
    """Pull in blocks short enough that only the last pull can take the mean to the floor."""
    last = stream.n + most
    while stream.n < last and stream.w > floor * stream.n:
        safe = stream.w / floor - stream.n if floor > 0 else most
        pull_block(stream, max(int(min(safe, last - stream.n)), 1))


def pull_block(stream: Stream, count: int) -> None:
    # The iterations are independent, so this compiles to vector instructions.
    key, mu, first, successes = stream.key, stream.mu, stream.n + 1, 0
    for pull in range(count):
        successes += uniform(bits_at(key, first + pull)) <= mu
    stream.n, stream.w = stream.n + count, stream.w + successes


def kl(a: Any, b: Any, sigma: float) -> Any:
    return np.maximum(relative_entropy(a, b) + relative_entropy(1.0 - a, 1.0 - b), 0.0)


def pinsker(mean: float, level: float, sigma: float) -> float:
    return max(mean, min(mean + sqrt(level / 2), 1 - 1e-12))


def posterior(mean: float, n: int, sigma: float, rng: np.random.Generator) -> float:
    return rng.beta(1 + n * mean, 1 + n * (1 - mean))


def log_peak(mean: float, n: int, sigma: float) -> float:
    outcomes = log_factorial_excess(n * mean) + log_factorial_excess(n * (1 - mean))
    return log(n + 1) + log_factorial_excess(float(n)) - outcomes


FAMILY = Family(
    code=1,
    check=lambda means, threshold: require_in_range(1, "bernoulli", means, threshold),
    rewards=(0, 1),
    discrete=True,
    noise_scale=lambda sigma: 0.5,
    kl=kl,
    kl_ceiling=pinsker,
    variance=lambda mean, sigma: mean * (1 - mean),
    posterior=posterior,
    log_peak=log_peak,
    pull_once=pull_once,
    pull_while_above=pull_while_above,
)
