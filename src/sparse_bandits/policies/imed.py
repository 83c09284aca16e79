"""IMED (Honda and Takemura, 2015): the arm of least N kl(mean, best mean) + log N."""

from math import inf

from sparse_bandits.contract import ANY, Game, Move, Told, pull
from sparse_bandits.policies._evidence import Contest, floor_of, least_ruled_out


def pick(among: int, t: int, game: Game, p: Told) -> Move:
    return pull(least_ruled_out(Contest(among, None, s=0, offset=0.0), game, p)[0])


def hold(arm: int, rounds: int, t: int, game: Game, p: Told) -> float:
    return floor_of(arm, -inf, rounds, Contest(ANY, None, s=0, offset=0.0), game, p)
