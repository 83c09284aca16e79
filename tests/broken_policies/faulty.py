"""This policy fails the check that `fault` selects. One file needs only one compilation."""

from math import log, nan, sqrt

from sparse_bandits.contract import highest_index, pull

MONOTONE = True


class Parameters:
    fault: int = 0


class Memory:
    share: int = 0


def index(mean, n, t, p):
    if p.fault == 2:
        return nan
    if p.fault == 5 and n % 16 == 0:  # not monotone in n
        return mean - 1
    return mean + sqrt(log(t) / n)


def choose(t, game, p):
    if p.fault == 1:
        return pull(p.d)
    if p.fault == 4 and t == 1:  # only the compiled record drops the fraction
        game.memory.share = 0.5
        return pull(game.memory.share > 0)
    if p.fault == 8 and t % 16 == 0:  # a move that is not repeated
        return pull(0)
    if p.fault == 6:
        return pull(t % p.d)
    if p.fault == 7:
        return pull(game.pulls[p.d])
    return highest_index()
