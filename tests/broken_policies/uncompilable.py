"""This policy calls a function that numba does not know."""

from statistics import NormalDist


def index(mean, n, t, p):
    level = 1 - 1 / (t + 1)
    return mean + p.sigma * NormalDist().inv_cdf(level) / n**0.5
