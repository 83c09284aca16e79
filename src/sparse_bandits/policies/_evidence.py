"""IMED's rule, with a handicap added to each arm's index. Infinity leaves an arm out."""

from math import inf, log

from sparse_bandits._problem import Floats
from sparse_bandits.contract import Game, Told, kl, kl_upper

# In units of the index. It keeps rounding from making a promise false.
MARGIN = 1e-9


def leader_of(handicaps: Floats, game: Game, p: Told) -> int:
    leader = -1
    for arm in range(p.d):
        if handicaps[arm] < inf and (leader < 0 or game.means[arm] > game.means[leader]):
            leader = arm
    return leader


def least_ruled_out(handicaps: Floats, game: Game, p: Told) -> int:
    """The arm of least N kl(mean, best mean) + log N + handicap. The leader has no handicap."""
    chosen = leader = leader_of(handicaps, game, p)
    least = log(game.pulls[leader])
    for arm in range(p.d):
        n = game.pulls[arm]
        index = n * kl(game.means[arm], game.means[leader], p) + handicaps[arm]
        if index < least and index + log(n) < least:  # the first test spares most logarithms
            chosen, least = arm, index + log(n)
    return chosen


def floor_of(held: int, rounds: int, handicaps: Floats, game: Game, p: Told) -> float:
    """A mean above which `held` leads, and every other index stays above its log N."""
    level, floor = log(game.pulls[held] + rounds - 1) + MARGIN, -inf
    for arm in range(p.d):
        if arm != held and handicaps[arm] < inf:
            n = game.pulls[arm]
            if n == 0:
                return inf
            lacking = max(level - log(n) - handicaps[arm], 0.0)
            floor = max(floor, kl_upper(game.means[arm], lacking / n, p))
    return floor
