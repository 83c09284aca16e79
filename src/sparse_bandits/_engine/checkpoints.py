"""The rounds at which regret is recorded."""

from collections.abc import Iterable

import numpy as np

from sparse_bandits._checks import whole_number
from sparse_bandits._problem import Ints

PER_DECADE = 20


def log_spaced(horizon: int) -> Ints:
    """The same grid for every horizon, with each power of ten, then the horizon itself."""
    decades = range(len(str(horizon)))
    steps = [round(100 * 10 ** (step / PER_DECADE)) for step in range(PER_DECADE)]
    grid = {step * 10**decade // 100 for decade in decades for step in steps}
    return np.array(sorted({t for t in grid if t < horizon} | {horizon}), np.int64)


def checked_times(times: Iterable[float], horizon: int) -> Ints:
    if not np.iterable(times):
        raise TypeError(f"times must be a sequence of rounds, not {times!r}")
    rounds = np.array([whole_number("each of times", t, 1, horizon) for t in times], np.int64)
    if len(rounds) == 0 or (np.diff(rounds) <= 0).any():
        raise ValueError("times must hold at least one round, in strictly increasing order")
    return rounds
