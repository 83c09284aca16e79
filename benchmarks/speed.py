"""Time per run against the plain loop, on one core. Run it with `make benchmark`."""

import resource
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from time import process_time

import numpy as np

import sparse_bandits as sb
from benchmarks import baseline

PROBLEM = sb.Problem.two_level(d=15, s=7, best=0.9, gap=0.25)
PLAIN_LOOPS = {"ucb": baseline.ucb, "sparse-ucb": baseline.sparse_ucb}
REPEATS = 9


def engine(policy: str, horizon: int, runs: int) -> None:
    sb.simulate(PROBLEM, policy, horizon, runs)


def plain_loop(policy: str, horizon: int, runs: int) -> None:
    rng = np.random.default_rng(0)
    for _ in range(runs):
        PLAIN_LOOPS[policy](PROBLEM.means, PROBLEM.sigma, 4.0, horizon, rng)


def milliseconds_per_run(policy: str, *cases: tuple[Callable[..., None], int, int]) -> list[float]:
    """The cases take turns, so that a busy spell slows all alike; each keeps its best time."""
    best = np.full(len(cases), np.inf)
    for _ in range(REPEATS):
        for place, (play, horizon, runs) in enumerate(cases):
            start = process_time()
            play(policy, horizon, runs)
            best[place] = min(best[place], 1000 * (process_time() - start) / runs)
    return best.tolist()


def _peak_after(play: Callable[[], None]) -> float:
    play()
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_per_unit / 1e6


def peak_megabytes(policy: str, horizon: int) -> float:
    # A fork server's children do not inherit this process's peak.
    with ProcessPoolExecutor(1, get_context("forkserver")) as fresh:
        return fresh.submit(_peak_after, partial(engine, policy, horizon, 10)).result()


def main() -> None:
    for policy in PLAIN_LOOPS:
        short, plain_short, long, plain_long, longest = milliseconds_per_run(
            policy,
            (engine, 10**4, 200),
            (plain_loop, 10**4, 200),
            (engine, 10**6, 40),
            (plain_loop, 10**6, 3),
            (engine, 10**12, 10),
        )
        memory = [peak_megabytes(policy, horizon) for horizon in (10**6, 10**12)]
        print(
            f"{policy}\n"
            f"  T = 1e4   {short:6.2f} ms, {plain_short / short:5.2f} times as fast as the loop\n"
            f"  T = 1e6   {long:6.2f} ms, {plain_long / long:5.1f} times as fast as the loop\n"
            f"  T = 1e12  {longest:6.2f} ms, {longest / long:5.1f} times the cost of T = 1e6\n"
            f"  peak memory {memory[0]:.0f} MB at T = 1e6 and {memory[1]:.0f} MB at T = 1e12"
        )


if __name__ == "__main__":
    main()
