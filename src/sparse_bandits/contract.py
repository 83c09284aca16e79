"""What a policy sees, and the moves that it can answer with.

A policy is one plain Python file, which the engine compiles with every function that it calls.
docs/your-policy.md says what it may define. The names in `__all__` are public.
"""

from typing import Any, NamedTuple, TypeAlias

from sparse_bandits._families import BERNOULLI, GAUSSIAN, POISSON, divergence, highest_within
from sparse_bandits._problem import Floats, Ints

__all__ = [
    "BERNOULLI",
    "GAUSSIAN",
    "POISSON",
    "Game",
    "Move",
    "Told",
    "highest_index",
    "is_in",
    "kl",
    "kl_upper",
    "least_pulled",
    "pull",
]

# A record of the policy's own parameters, and d, s, sigma, threshold, family, candidates
# and, if it needs it, the horizon.
Told: TypeAlias = Any


class Game(NamedTuple):
    """The run so far. Arms are numbered in a random order of the run's own.

    A policy writes only to `memory` and `arm_memory`. `rng` and `good` are None unless the policy
    lists them in NEEDS.
    """

    pulls: Ints  # N_i(t): each arm's pulls before this round
    means: Floats  # empirical means, 0 before the first pull
    sets: Ints  # the sets that each arm is in, one bit a set
    size: Ints  # size[J] is the number of arms in the set J
    memory: Any  # a record with the fields of the policy's Memory
    arm_memory: Any  # for each arm, a record with the fields of its ArmMemory
    rng: Any  # a numpy.random.Generator, apart from the rewards
    good: Any  # for an oracle: whether each arm is good
    ranking: Any = None  # private: the engine's shortlists of arms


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


def in_phase(move: Move, phase: int) -> Move:
    return Move(move.kind, move.arm, move.among, move.but, phase)


def is_in(among: int, arm: int, game: Game) -> bool:
    """Whether the arm is in every set of `among`."""
    return bool(game.sets[arm] & among == among)


def kl(a: float, b: float, p: Told) -> float:
    """The divergence from rewards of mean a to rewards of mean b, in the problem's family."""
    return float(divergence(p.family, p.sigma, a, b))


def kl_upper(mean: float, level: float, p: Told) -> float:
    """The greatest q with kl(mean, q) <= level."""
    return highest_within(p.family, p.sigma, mean, level)
