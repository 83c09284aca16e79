"""This policy explores for a tenth of the horizon, and then holds the leader."""

from math import inf

import numpy as np

from sparse_bandits.contract import least_pulled, pull

PHASES = ("explore", "commit")
NEEDS = ("horizon",)


class Memory:
    chosen: int = -1


def choose(t, game, p):
    if t <= min(p.horizon // 10, 1000):
        return least_pulled()
    if game.memory.chosen < 0:
        game.memory.chosen = np.argmax(game.means)
    return pull(game.memory.chosen, phase=1)


def hold(arm, rounds, t, game, p):
    return -inf if game.memory.chosen == arm else inf
