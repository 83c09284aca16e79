"""An oracle, not a competitor: IMED on the good arms alone, which it is told."""

from math import inf

import numpy as np

from sparse_bandits._problem import Floats
from sparse_bandits.contract import Game, Move, Told, pull
from sparse_bandits.policies._evidence import floor_of, least_ruled_out

NEEDS = ("good",)


def handicaps(game: Game, p: Told) -> Floats:
    without_bad_arms = np.empty(p.d)
    for arm in range(p.d):
        without_bad_arms[arm] = 0.0 if game.good[arm] else inf
    return without_bad_arms


def choose(t: int, game: Game, p: Told) -> Move:
    if t <= p.s:
        for arm in range(p.d):
            if game.good[arm] and game.pulls[arm] == 0:
                return pull(arm, phase=0)
    return pull(least_ruled_out(handicaps(game, p), game, p), phase=1)


def hold(arm: int, rounds: int, t: int, game: Game, p: Told) -> float:
    return floor_of(arm, rounds, handicaps(game, p), game, p)
