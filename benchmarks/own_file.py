"""Time IMED from a user's file against the built-in one. Usage: python -m benchmarks.own_file"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np

import sparse_bandits as sb
from sparse_bandits.policies import imed

REPEATS = 7


def seconds(problem: sb.Problem, policy: str | Path, horizon: float) -> float:
    start = process_time()
    sb.simulate(problem, policy, horizon, runs=5, cores=1)
    return (process_time() - start) / 5


if __name__ == "__main__":
    catalogue = sb.Problem(np.loadtxt("config/studies/catalogue.csv", skiprows=1))
    with TemporaryDirectory() as folder:
        own = shutil.copy(imed.__file__, Path(folder, "mine.py"))
        for problem in (sb.Problem.two_level(15, 7, 0.9, 0.25), catalogue):
            for horizon in (1e6, 1e9):
                turns = [
                    [seconds(problem, p, horizon) for p in ("imed", own)] for _ in range(REPEATS)
                ]
                shipped, theirs = np.min(turns, axis=0)
                ratio = theirs / shipped
                print(f"d = {problem.d}, T = {horizon:g}: {shipped:.4f} s, ratio {ratio:.2f}")
