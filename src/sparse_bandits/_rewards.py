"""Reward streams. Gaussian ones can skip ahead.

Such an arm's first n rewards sum to n mu + sigma W(n), where W is a standard Gaussian walk built by
Lévy's bisection: independent increments over [2^k, 2^(k+1)], then each midpoint given its two
ends. W(n) uses the normal at position n, so it does not depend on which other values were drawn.

A stream is a record. It stands at (n, w) and keeps a stack of knots: values of W already drawn
further on, the nearest on top. In another family mu is 0, sigma is 1, and w is the plain sum.
"""

from math import exp, log, sqrt
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sparse_bandits._checks import MAX_HORIZON
from sparse_bandits._families import BERNOULLI, GAUSSIAN
from sparse_bandits._normal import bits_at, normal, uniform
from sparse_bandits._problem import Floats

Stream: TypeAlias = Any

MAX_KNOTS = MAX_HORIZON.bit_length() + 1
STREAM = np.dtype(
    [
        ("key", np.uint64),
        ("mu", np.float64),
        ("sigma", np.float64),
        ("n", np.int64),
        ("w", np.float64),
        ("family", np.int64),
        ("rate", np.float64),  # the mean, if the family is not Gaussian
        ("knots", np.int64),
        ("knot_n", np.int64, MAX_KNOTS),
        ("knot_w", np.float64, MAX_KNOTS),
    ],
    align=True,
)

# A bridge of length m whose ends lie a and b above a line meets it with probability exp(-2ab/m).
MISSED_CROSSING = 1e-18
CLEARANCE = -log(MISSED_CROSSING) / 2
# Some fifty times the rounding error of a mean, so that rounding can only stop a leap early.
ROUNDING_MARGIN = 1e-14


def new_streams(
    keys: NDArray[np.uint64], means: Floats, sigma: float, family: int = GAUSSIAN
) -> NDArray[np.void]:
    streams = np.zeros(len(keys), STREAM)
    streams["key"], streams["family"] = keys, family
    if family == GAUSSIAN:
        streams["mu"], streams["sigma"] = means, sigma
    else:
        streams["rate"], streams["sigma"] = means, 1
    return streams


def empirical_mean(stream: Stream) -> float:
    return float(stream.mu + stream.sigma * stream.w / stream.n)


def pull_once(stream: Stream) -> float:
    """Take the next reward."""
    before = stream.w
    if stream.family == GAUSSIAN:
        walk(stream, 0.0, stream.n + 1)
    else:
        stream.n += 1
        stream.w += count(stream.family, stream.rate, uniform(bits_at(stream.key, stream.n)))
    return float(stream.mu + stream.sigma * (stream.w - before))


def count(family: int, mean: float, u: float) -> int:
    """The Bernoulli or Poisson reward at the quantile u in (0, 1]."""
    if family == BERNOULLI:
        return int(u <= mean)
    k, chance = 0, exp(-mean)
    while u > chance > 0 and (k < mean or chance > 1e-17):  # rounding may leave a little of u
        u -= chance
        k += 1
        chance *= mean / k
    return k


def pull_while_above(stream: Stream, floor: float, most: int) -> None:
    """Pull until the empirical mean is no longer clearly above `floor`, at most `most` times."""
    floor = max(floor, -1e300)
    margin = ROUNDING_MARGIN * (abs(floor) + abs(stream.mu))
    walk(stream, (floor + margin - stream.mu) / stream.sigma, stream.n + most)


def walk(stream: Stream, slope: float, last: int) -> None:
    """Move on to the first n at which W(n) <= slope * n, or to `last` if that comes sooner."""
    n, w, knots = stream.n, stream.w, stream.knots
    height = w - slope * n
    while True:
        if knots > 0:
            knots -= 1
            end_n, end_w = stream.knot_n[knots], stream.knot_w[knots]
        else:
            end_n = max(2 * n, 1)
            end_w = w + sqrt(end_n - n) * normal(stream.key, end_n)
        length = end_n - n
        # Halve the stretch ahead until it is one pull, or is sure to stay above the line.
        while length > 1 and (
            end_n > last or height <= 0 or height * (end_w - slope * end_n) <= CLEARANCE * length
        ):
            stream.knot_n[knots], stream.knot_w[knots] = end_n, end_w
            knots += 1
            end_n = n + (length >> 1)
            end_w = 0.5 * (w + end_w + sqrt(length) * normal(stream.key, end_n))
            length >>= 1
        n, w = end_n, end_w
        height = w - slope * n
        if n == last or height <= 0:
            break
    stream.n, stream.w, stream.knots = n, w, knots
