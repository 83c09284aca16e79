"""This module defines what a simulation returns, and the rounds at which it records regret."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from operator import length_hint

import numpy as np
from numpy.typing import NDArray

from sparse_bandits._common.checks import whole_number
from sparse_bandits._families.family import Floats, Ints

PER_DECADE = 20
TIMES_AT_ONCE = 10**5


@dataclass(frozen=True, eq=False)
class Runs:
    """These are independent runs of one policy on one problem. Arms are in the problem's order."""

    times: Ints
    """(k,) the checkpoints."""
    phases: tuple[str, ...]
    """The names of the policy's phases, along the last axis of the two arrays below."""
    regret_by_phase: Floats
    """(runs, k, phases) pseudo-regret."""
    pulls_by_phase: Ints
    """(runs, d, phases) pulls at the horizon."""

    @property
    def regret(self) -> Floats:
        """Return the (runs, k) pseudo-regret: the sum of gap times pulls."""
        return np.asarray(self.regret_by_phase.sum(axis=2))

    @property
    def pulls(self) -> Ints:
        """Return the (runs, d) pulls at the horizon."""
        return np.asarray(self.pulls_by_phase.sum(axis=2))


@dataclass(frozen=True, eq=False)
class Trace:
    """A trace holds one run, round by round: entry t - 1 of each array is round t."""

    arms: Ints
    rewards: Floats
    phases: NDArray[np.object_]


def log_spaced(horizon: int) -> Ints:
    """Return the default checkpoints: a fixed grid with each power of ten, then the horizon."""
    decades = range(len(str(horizon)))
    steps = [round(100 * 10 ** (step / PER_DECADE)) for step in range(PER_DECADE)]
    grid = {step * 10**decade // 100 for decade in decades for step in steps}
    return np.array(sorted({t for t in grid if t < horizon} | {horizon}), np.int64)


def checked_times(
    times: Iterable[float], horizon: int, require_room: Callable[[int], None]
) -> Ints:
    """Validate a user's checkpoints. `require_room` refuses too many before they fill memory."""
    if not np.iterable(times):
        raise TypeError(f"times must be a sequence of rounds, not {times!r}")
    unread, read = iter(times), list[int]()
    while chunk := [
        whole_number("each of times", t, 1, horizon) for t in islice(unread, TIMES_AT_ONCE)
    ]:
        read += chunk
        require_room(len(read) + length_hint(unread))
    rounds = np.array(read, np.int64)
    if len(rounds) == 0 or (np.diff(rounds) <= 0).any():
        raise ValueError("times must hold at least one round, in strictly increasing order")
    return rounds
