"""Generate uniform and normal numbers as a pure function of (key, position).

The random bits are a hash of the two, so any draw of any stream can be computed without the earlier
ones. Normals come from Marsaglia and Tsang's ziggurat (2000).
"""

from math import copysign, erfc, exp, log, pi, sqrt
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Bits = TypeVar("Bits", np.uint64, NDArray[np.uint64])

LAYERS = 256
# The base width at which 256 layers of equal area close exactly at the mode.
TAIL_START = 3.6541528853610088
GOLDEN_STEP = np.uint64(0x9E3779B97F4A7C15)


def density(x: float) -> float:
    return exp(-0.5 * x * x)


def _layer_widths() -> NDArray[np.float64]:
    area = TAIL_START * density(TAIL_START) + sqrt(pi / 2) * erfc(TAIL_START / sqrt(2))
    widths = [area / density(TAIL_START), TAIL_START]
    while len(widths) < LAYERS:
        widths.append(sqrt(-2 * log(density(widths[-1]) + area / widths[-1])))
    return np.array([*widths, 0.0])


WIDTHS = _layer_widths()
HEIGHTS = np.array([density(width) for width in WIDTHS])


def mix(bits: Bits) -> Bits:
    """Apply SplitMix64's finaliser, a bijection in which each output bit depends on all inputs."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


def uniform(bits: np.uint64) -> float:
    """Map the top 53 bits to a number in (0, 1]."""
    return float(np.int64(bits >> np.uint64(11)) + 1) * 2.0**-53


def bits_at(key: np.uint64, position: int) -> np.uint64:
    # Mixing the position first keeps two streams from being shifted copies of each other.
    return mix(key + mix(np.uint64(position) * GOLDEN_STEP))


def normal(key: np.uint64, position: int) -> float:
    bits = bits_at(key, position)
    x, _, inside = point_of(bits)
    return x if inside else normal_from(bits)


def point_of(bits: np.uint64) -> tuple[float, np.int64, bool]:
    """Return a candidate, its layer, and whether it is accepted at once, as 98.5% are."""
    layer = np.int64(bits & np.uint64(LAYERS - 1))
    x: float = (2.0 * uniform(bits) - 1.0) * WIDTHS[layer]
    return x, layer, abs(x) < WIDTHS[layer + 1]


def normal_from(bits: np.uint64) -> float:
    while True:
        x, layer, inside = point_of(bits)
        if inside:
            return x
        bits = mix(bits + GOLDEN_STEP)
        if layer == 0:
            return copysign(tail(bits), x)
        if HEIGHTS[layer] + uniform(bits) * (HEIGHTS[layer + 1] - HEIGHTS[layer]) < density(x):
            return x
        bits = mix(bits + GOLDEN_STEP)


def tail(bits: np.uint64) -> float:
    """Draw a standard normal conditioned to exceed TAIL_START."""
    while True:
        excess = -log(uniform(bits)) / TAIL_START
        bits = mix(bits + GOLDEN_STEP)
        if -2.0 * log(uniform(bits)) > excess * excess:
            return TAIL_START + excess
        bits = mix(bits + GOLDEN_STEP)
