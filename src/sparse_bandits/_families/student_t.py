"""Heavy-tailed rewards are the mean plus Student's t, scaled to a standard deviation of sigma.

Policies treat them as Gaussian, so their model is wrong only in the shape of the noise.
"""

from dataclasses import replace
from math import cos, expm1, inf, log, pi, sqrt
from typing import Protocol

from sparse_bandits._families import gaussian
from sparse_bandits._families.bits import bits_at, uniform
from sparse_bandits._families.family import Stream, mean_of_sum


class HeavyStream(Stream, Protocol):
    df: float


def pull_once(stream: HeavyStream) -> float:
    """Draw one coordinate of a bivariate t from its radius and angle."""
    stream.n += 1
    u = uniform(bits_at(stream.key, 2 * stream.n))
    v = uniform(bits_at(stream.key, 2 * stream.n + 1))
    # With df in the place of df - 2 this is t itself, whose variance is df / (df - 2).
    radius = sqrt((stream.df - 2) * expm1(-2 * log(u) / stream.df))
    reward = stream.mu + stream.sigma * radius * cos(2 * pi * v)
    stream.w += reward
    return reward


FAMILY = replace(
    gaussian.FAMILY,
    code=100,
    modelled_as=gaussian.FAMILY.code,
    df=3.0,
    noise_scale=lambda sigma: inf,
    pull_once=pull_once,
    empirical_mean=mean_of_sum,
    pull_while_above=None,
    skips=False,
    stream_fields=(("df", "f8"),),
)
