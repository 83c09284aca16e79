"""The chance that an empirical mean of standard normal noise exceeds sqrt(4 log t / n)."""

import numpy as np
from scipy.special import ndtr

# Of the noise's sum, in standard deviations of one draw.
CELL = 0.02
LONGEST_STEP = 10


def at_fixed_count(t: int) -> float:
    """For one n chosen in advance, whichever it is."""
    return float(ndtr(-np.sqrt(4 * np.log(t))))


def at_stopped_count(t: int) -> float:
    """For a rule that stops sampling at the first n < t at which the mean is that high.

    The law of the sum, among paths that have not stopped, is carried forward on a grid.
    """
    levels = np.sqrt(4 * np.log(t) * np.arange(1, t))
    reach, step = int(levels[-1] / CELL) + 1, int(LONGEST_STEP / CELL)
    sums = CELL * np.arange(-2 * reach - step, reach + 1)
    one_draw = np.diff(ndtr(CELL * (np.arange(-step, step + 2) - 0.5)))
    mass, stopped = (sums == 0).astype(float), 0.0
    for level in levels:
        stopped += mass @ ndtr(sums - level)
        below = np.clip((level - sums) / CELL + 0.5, 0, 1)
        mass = np.convolve(mass, one_draw, "same") * below
    return float(stopped)
