"""IMED (Honda and Takemura, 2015): the arm of least N kl(mean, best mean) + log N."""

from math import inf

import numpy as np

from sparse_bandits.contract import Game, Move, Told, is_in, pull
from sparse_bandits.policies._evidence import floor_of, least_ruled_out


def pick(among: int, t: int, game: Game, p: Told) -> Move:
    handicaps = np.empty(p.d)
    for arm in range(p.d):
        handicaps[arm] = 0.0 if is_in(among, arm, game) else inf
    return pull(least_ruled_out(handicaps, game, p))


def hold(arm: int, rounds: int, t: int, game: Game, p: Told) -> float:
    return floor_of(arm, rounds, np.zeros(p.d), game, p)
