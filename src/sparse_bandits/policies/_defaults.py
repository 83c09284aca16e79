"""Every name that a policy may define, and what it means if the policy leaves it out.

The engine is written against this module. Compiling a policy puts its own names in their place.
"""

from math import inf

from sparse_bandits._model import Model
from sparse_bandits.contract import ANY, Game, Move, Told, highest_index, in_phase, pull
from sparse_bandits.policies import _defaults as rule

# The names of the phases that moves refer to by number.
PHASES: tuple[str, ...] = ("round-robin", "index")

# Which of "rng", "horizon" and "good" the policy reads.
NEEDS: tuple[str, ...] = ()

# How many sets `sets` tests; they are numbered 1, 2, 4 and so on.
SET_COUNT = 0

# True promises three things, and `highest_index` moves then leap with no more code:
# - `index` never falls as the mean or t rises, and never rises with n;
# - an arm never leaves a set as its mean rises or, from its third pull on, as n rises, and never
#   enters one as t rises;
# - a `highest_index` move would be repeated, with no change to memory, until an arm changes sets.
MONOTONE = False

# Whether the policy has a `hold`. This one is worked out, not declared.
HOLDS = False


class Parameters(Model):
    """Numbers that a user may set. One named `s` is the sparsity, by default the problem's."""


class Memory:
    """Annotated `int`, `float` or `bool` fields. Each run starts from their defaults."""


class ArmMemory:
    """Like Memory, once for each arm."""


def index(mean: float, n: int, t: int, p: Told) -> float:
    """The worth, in round t, of an arm with this empirical mean after n >= 1 pulls."""
    return mean


def sets(mean: float, n: int, t: int, p: Told) -> int:
    """The sum of the sets that such an arm is in. An arm never pulled is in none."""
    return 0


def pick(among: int, t: int, game: Game, p: Told) -> Move:
    """The move once every arm has been pulled. It keeps to the arms in the set `among`."""
    return highest_index(among)


def choose(t: int, game: Game, p: Told) -> Move:
    """The move of round t = 1, 2, ..."""
    if t <= p.d:
        return pull(t - 1, phase=0)
    return in_phase(rule.pick(ANY, t, game, p), 1)


def hold(arm: int, rounds: int, t: int, game: Game, p: Told) -> float:
    """A floor: for `rounds` rounds from t, this move is repeated while the arm's mean is above it.

    `choose` is not called in those rounds. A floor of infinity promises nothing.
    """
    return inf
