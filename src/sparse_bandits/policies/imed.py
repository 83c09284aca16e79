"""IMED (Honda and Takemura, 2015) pulls the arm that minimises N kl(mean, best mean) + log N."""

from math import log

from sparse_bandits.contract import Contest, Game, Move, Standings, Told, kl, least_evidence

MONOTONE = True


def evidence(mean: float, n: int, standings: Standings, p: Told) -> float:
    return n * kl(mean, standings.best, p) + log(n)


def required(n: int, t: int, p: Told) -> float:
    return log(n)  # the leader's own index, as its divergence is 0


def pick(among: int, t: int, game: Game, p: Told) -> Move:
    return least_evidence(among)


CONTEST = Contest(evidence, required)
