"""This index is monotone but not linear in the mean, and has no code for leaping."""

from math import exp, log

MONOTONE = True


def index(mean, n, t, p):
    return exp(3 * mean) + 40 * (log(t) / n) ** 0.5
