"""UCB2 (Auer, Cesa-Bianchi and Fischer, 2002), scaled to the noise, plays arms in epochs.

An epoch ends when the arm's pulls reach ceil((1 + alpha)^r) for an integer r. After t pulls in all,
the next goes to the arm with the highest mean + sqrt(2 σ² (1 + alpha) log(e t / N) / N).
"""

from math import e, floor, inf, log, log1p, sqrt

from sparse_bandits.contract import (
    Game,
    Move,
    Positive,
    Told,
    highest_index,
    is_in,
    pull,
    revisions,
)


class Parameters(Told):
    alpha: Positive = 0.1


class Memory:
    epoch_arm: int = -1
    epoch_from: int = 0  # that arm's pulls when its epoch began


def in_one_epoch(first: int, last: int, alpha: float) -> bool:
    """Return whether an arm's epoch is the same after `first` pulls as after `last` pulls."""
    step = log1p(alpha)
    return floor(log(first) / step + 1e-12) == floor(log(last) / step + 1e-12)


def bound(mean: float, n: int, t: int, p: Parameters) -> float:
    return mean + sqrt(2 * p.sigma**2 * (1 + p.alpha) * log(e * (t - 1) / n) / n)


def index(mean: float, n: int, t: int, p: Parameters) -> float:
    if n > 1 and in_one_epoch(n - 1, n, p.alpha):
        return inf  # its epoch is under way
    return bound(mean, n, t, p)


def pick(among: int, t: int, game: Game[Memory], p: Parameters) -> Move:
    if revisions(game) == 0:
        return highest_index(among)
    # After a revision, pull counts may no longer show whose epoch is running, so memory records it.
    memory = game.memory
    best, highest = memory.epoch_arm, -inf
    if not (
        best >= 0
        and is_in(among, best, game)
        and in_one_epoch(memory.epoch_from, game.pulls[best], p.alpha)
    ):
        for arm in range(p.d):
            if is_in(among, arm, game):
                value = bound(game.means[arm], game.pulls[arm], t, p)
                best, highest = (arm, value) if value > highest else (best, highest)
        memory.epoch_arm, memory.epoch_from = best, game.pulls[best]
    return pull(best)


def hold(arm: int, rounds: int, t: int, game: Game, p: Parameters) -> float:
    n = game.pulls[arm]
    return -inf if n > 0 and in_one_epoch(n, n + rounds - 1, p.alpha) else inf
