"""The sparse phases of Algorithm 1 around any `inner` rule (the paper's Section 5.2).

The inner rule's index, state, needs and parameters become this policy's.
"""

from typing import Any

from sparse_bandits._model import Count, Model, Positive
from sparse_bandits.contract import Game, Move, Told, in_phase
from sparse_bandits.policies import sparse_ucb
from sparse_bandits.policies.sparse_ucb import UCB, K

PHASES = ("round-robin", "force-log", "inner")
SET_COUNT = sparse_ucb.SET_COUNT
Memory = sparse_ucb.Memory

inner: Any = None  # set in a copy of this module, one for each inner rule


class Parameters(Model):
    confidence: Positive = 4.0  # SparseUCB's c, in the sets alone
    s: Count | None = None


def sets(mean: float, n: int, t: int, p: Told) -> int:
    return sparse_ucb.sets_of(mean - p.threshold, n, t, p.confidence)


def choose(t: int, game: Game, p: Told) -> Move:
    move = sparse_ucb.choose(t, game, p)
    return in_phase(inner.pick(K, t, game, p), UCB) if move.phase == UCB else move
