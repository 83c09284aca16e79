"""This policy draws at random among the good arms that it has pulled under 100 times."""

import numpy as np

from sparse_bandits.contract import pull

PHASES = ("draw",)
NEEDS = ("rng", "good")


class ArmMemory:
    left: int = 100


def choose(t, game, p):
    arms = np.flatnonzero(game.good & (game.arm_memory.left > 0))
    arm = arms[game.rng.integers(0, len(arms))]
    game.arm_memory[arm].left -= 1
    return pull(arm)
