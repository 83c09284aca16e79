"""KL-UCB (Garivier and Cappé, 2011) uses the divergence of the problem's family of rewards.

The index is the greatest q with N kl(mean, q) <= c log t. The source's level is log t +
c log log t, so our c = 1 is its c = 0.
"""

from math import log

from sparse_bandits.contract import Positive, Told, kl_upper

MONOTONE = True


class Parameters(Told):
    c: Positive = 1.0  # the level is c log t


def index(mean: float, n: int, t: int, p: Parameters) -> float:
    return kl_upper(mean, p.c * log(t) / n, p)
