"""What a simulation returns."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sparse_bandits._problem import Floats, Ints


@dataclass(frozen=True, eq=False)
class Runs:
    """Independent runs of one policy on one problem. Arms are in the problem's order."""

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
        """(runs, k) pseudo-regret: the sum of gap times pulls."""
        return np.asarray(self.regret_by_phase.sum(axis=2))

    @property
    def pulls(self) -> Ints:
        """(runs, d) pulls at the horizon."""
        return np.asarray(self.pulls_by_phase.sum(axis=2))


@dataclass(frozen=True, eq=False)
class Trace:
    """One run, round by round: entry t - 1 of each array is round t."""

    arms: Ints
    rewards: Floats
    phases: NDArray[np.object_]
