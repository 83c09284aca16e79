"""This policy draws from the operating system, which numba cannot compile."""

import os


def index(mean, n, t, p):
    return os.urandom(1)[0]
