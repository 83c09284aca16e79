"""This policy breaks the contract in the way that `fault` selects."""

from math import nan

from sparse_bandits.contract import highest_index, pull

SET_COUNT = 1


class Parameters:
    fault: int = 1


def index(mean, n, t, p):
    return nan


def choose(t, game, p):
    if p.fault == 1:
        return pull(p.d)
    if p.fault == 2:
        return pull(0, phase=2)
    if p.fault == 3:
        return highest_index(among=1)
    return highest_index()
