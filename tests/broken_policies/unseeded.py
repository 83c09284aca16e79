"""This policy draws from NumPy's global generator, so its runs cannot be repeated."""

import numpy as np


def index(mean, n, t, p):
    return mean + np.random.normal() / n
