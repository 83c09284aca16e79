"""These plain numba loops compute every index in every round. We measure speed against them.

They share no code with the package. Do not change them, or speed-ups stop being comparable.
"""

from math import log, sqrt

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@numba.njit(error_model="numpy")
def ucb(means: Floats, sigma: float, c: float, horizon: int, rng: np.random.Generator) -> Floats:
    d = len(means)
    pulls, sums, averages = np.zeros(d), np.zeros(d), np.zeros(d)
    for t in range(1, horizon + 1):
        arm = t - 1
        if t > d:
            level, highest = c * log(t), -np.inf
            for i in range(d):
                index = averages[i] + sqrt(level / pulls[i])
                if index > highest:
                    arm, highest = i, index
        pulls[arm] += 1
        sums[arm] += means[arm] + sigma * rng.standard_normal()
        averages[arm] = sums[arm] / pulls[arm]
    return pulls


@numba.njit(error_model="numpy")
def sparse_ucb(
    means: Floats, sigma: float, c: float, horizon: int, rng: np.random.Generator
) -> Floats:
    d, s = len(means), (means > 0).sum()
    pulls, sums, averages = np.zeros(d), np.zeros(d), np.zeros(d)
    active = np.zeros(d, np.bool_)
    next_in_round_robin = 0
    for t in range(1, horizon + 1):
        arm = next_in_round_robin
        if arm == 0 and t > d:
            level, highest, fewest = c * log(t), -np.inf, np.inf
            size_j, size_k, leader, neglected = 0, 0, 0, 0
            for i in range(d):
                bonus = sqrt(level / pulls[i])
                size_j += active[i]
                if averages[i] >= bonus:
                    size_k += 1
                    if averages[i] + bonus > highest:
                        leader, highest = i, averages[i] + bonus
                elif active[i] and pulls[i] < fewest:
                    neglected, fewest = i, pulls[i]
            if size_j < s:
                next_in_round_robin = 1 % d
            else:
                arm = neglected if size_k < s else leader
        else:
            next_in_round_robin = (arm + 1) % d
        pulls[arm] += 1
        sums[arm] += means[arm] + sigma * rng.standard_normal()
        averages[arm] = sums[arm] / pulls[arm]
        active[arm] = averages[arm] >= sqrt(c * log(pulls[arm]) / pulls[arm])
    return pulls
