"""MOSS (Audibert and Bubeck, 2009), scaled to the noise."""

from math import log, sqrt

from sparse_bandits._model import Model, Positive
from sparse_bandits.contract import Told

NEEDS = ("horizon",)
MONOTONE = True


class Parameters(Model):
    c: Positive = 2.0


def bonus(n: int, rounds: float, c: float) -> float:
    return sqrt(c * max(log(rounds / n), 0.0) / n)


def index(mean: float, n: int, t: int, p: Told) -> float:
    return mean + bonus(n, p.horizon / p.candidates, p.c * p.sigma**2)
