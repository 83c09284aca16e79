"""What a policy sees, and the moves that it can answer with.

A policy is a module that overrides some of the names in `_defaults`. It is plain Python and
imports no numba: the engine compiles it, with every function that it calls.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sparse_bandits._problem import Floats, Ints

# A record of the policy's own parameters, and d, s, sigma and threshold.
Told: TypeAlias = Any


class Game(NamedTuple):
    """The run so far. Arms are numbered in a random order of the run's own.

    A policy writes only to `memory` and `arm_memory`. The last three fields are None unless the
    policy lists them in NEEDS.
    """

    pulls: Ints  # N_i(t): each arm's pulls before this round
    means: Floats  # empirical means, 0 before the first pull
    sets: Ints  # the sets that each arm is in, one bit a set
    size: Ints  # size[J] is the number of arms in the set J
    memory: Any  # a record with the fields of the policy's Memory
    arm_memory: Any  # for each arm, a record with the fields of its ArmMemory
    rng: np.random.Generator | None  # a stream apart from the rewards
    horizon: int | None
    good: NDArray[np.bool_] | None  # for an oracle


NAMED, HIGHEST_INDEX, LEAST_PULLED = range(3)
# As `among`, no set is required; as `but`, none is barred.
ANY = 0


class Move(NamedTuple):
    kind: int
    arm: int
    among: int
    but: int
    phase: int


def pull(arm: int, phase: int = 0) -> Move:
    return Move(NAMED, int(arm), ANY, ANY, phase)


def highest_index(among: int = ANY, but: int = ANY, phase: int = 0) -> Move:
    """The arm of highest index. One never pulled comes first; ties go to the lowest number."""
    return Move(HIGHEST_INDEX, -1, among, but, phase)


def least_pulled(among: int = ANY, but: int = ANY, phase: int = 0) -> Move:
    """The arm with the fewest pulls. Ties go to the lowest number."""
    return Move(LEAST_PULLED, -1, among, but, phase)
