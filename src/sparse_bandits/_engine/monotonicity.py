"""Tests MONOTONE's promise about the index on a grid. Short runs seldom leap far enough to."""

from itertools import product
from math import nan

import numpy as np

from sparse_bandits._engine.interpreter import with_attributes
from sparse_bandits._engine.state import Match

ROUNDING = 1e-12


def broken_promise(match: Match) -> str | None:
    """Where the index moves the wrong way, if it does so on the grid."""
    problem, horizon = match.problem, match.horizon
    p = with_attributes(match.first_run(0)).p
    axes = {
        "the mean": np.linspace(problem.means.min() - 1, problem.means.max() + 1, 7),
        "n": np.union1d(np.arange(1, 40), np.geomspace(40, horizon, 15).astype(int)),
        "t": np.unique(np.geomspace(problem.d + 1, horizon, 12).astype(int)),
    }

    def index(mean: float, n: int, t: int) -> float:
        try:
            return float(match.rule.index(mean, n, t, p)) if n < t else nan
        except (ArithmeticError, ValueError):  # compiled code would give NaN or infinity
            return nan

    with np.errstate(all="ignore"):
        grid = np.array([index(*point) for point in product(*axes.values())])
        grid = grid.reshape([len(axis) for axis in axes.values()])
        for axis, name in enumerate(axes):
            change = np.diff(grid, axis=axis) * (-1 if name == "n" else 1)
            wrong = np.argwhere(change < -ROUNDING * np.abs(np.delete(grid, 0, axis)))
            if len(wrong):
                mean, n, t = (values[k] for values, k in zip(axes.values(), wrong[0], strict=True))
                way = "rises" if name == "n" else "falls"
                return f"from mean = {mean:.3g}, n = {n}, t = {t} the index {way} as {name} rises"
    return None
