"""SparseUCB with divergences in its sets and its index (the paper's Section 5.2).

With Gaussian rewards, sigma = 1 and c = 2 it is Algorithm 1.
"""

from math import log

from sparse_bandits._model import Count
from sparse_bandits.contract import Told, kl
from sparse_bandits.policies import kl_ucb, sparse_ucb
from sparse_bandits.policies.sparse_ucb import J, K

PHASES = sparse_ucb.PHASES
SET_COUNT = sparse_ucb.SET_COUNT
MONOTONE = True
Memory, choose, index = sparse_ucb.Memory, sparse_ucb.choose, kl_ucb.index


class Parameters(kl_ucb.Parameters):
    s: Count | None = None


def sets(mean: float, n: int, t: int, p: Told) -> int:
    evidence = n * kl(mean, p.threshold, p)
    in_J: bool = mean >= p.threshold and evidence >= 2 * log(n)
    in_K: bool = in_J and evidence >= p.c * log(t)
    return J * in_J + K * in_K
