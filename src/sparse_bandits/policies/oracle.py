"""An oracle, not a competitor: IMED on the good arms alone, which it is told."""

from math import inf

from sparse_bandits.contract import ANY, Game, Move, Told, pull
from sparse_bandits.policies._evidence import Contest, floor_of, least_ruled_out

NEEDS = ("good",)


def good_arms_alone(game: Game) -> Contest:
    return Contest(ANY, game.good, s=0, offset=0.0)


def choose(t: int, game: Game, p: Told) -> Move:
    if t <= p.s:
        for arm in range(p.d):
            if game.good[arm] and game.pulls[arm] == 0:
                return pull(arm, phase=0)
    return pull(least_ruled_out(good_arms_alone(game), game, p)[0], phase=1)


def hold(arm: int, rounds: int, t: int, game: Game, p: Told) -> float:
    return floor_of(arm, -inf, rounds, good_arms_alone(game), game, p)
