"""UCB-V (Audibert, Munos and Szepesvári, 2009) is an example of a policy that sees each reward.

With V an arm's empirical variance and E = zeta log t, the index is mean + sqrt(2VE / N) + 3bE / N.
"""

from math import inf, log, sqrt

from sparse_bandits.contract import Game, Move, Positive, Told, is_in, pull

NEEDS = ("rewards",)


class Parameters(Told):
    zeta: Positive = 1.2
    b: Positive = 1.0  # the width of the rewards' range


class ArmMemory:
    squares: float = 0.0  # the sum of its squared rewards


def observe(arm: int, reward: float, game: Game[None, ArmMemory], p: Parameters) -> None:
    game.arm_memory[arm].squares += reward**2


def pick(among: int, t: int, game: Game[None, ArmMemory], p: Parameters) -> Move:
    best, highest, E = -1, -inf, p.zeta * log(t)
    for arm in range(p.d):
        if is_in(among, arm, game):
            mean, n = game.means[arm], game.pulls[arm]
            V = max(game.arm_memory[arm].squares / n - mean**2, 0.0)
            index = mean + sqrt(2 * V * E / n) + 3 * p.b * E / n
            if index > highest:
                best, highest = arm, index
    return pull(best)
