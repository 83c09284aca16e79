"""KL-UCB (Garivier and Cappé, 2011), with the divergence of the problem's rewards."""

from math import log

from sparse_bandits._model import Model, Positive
from sparse_bandits.contract import Told, kl_upper

MONOTONE = True


class Parameters(Model):
    c: Positive = 1.0  # the level is c log t


def index(mean: float, n: int, t: int, p: Told) -> float:
    return kl_upper(mean, p.c * log(t) / n, p)
