"""Measure how time and memory depend on the number of arms and cores, and time the start-up."""

import resource
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from timeit import timeit

import sparse_bandits as sb

SMALL_CALL = "import sparse_bandits as sb; sb.simulate(sb.Problem([0.9, 0]), 'ucb', 1e4, 10)"
NUMBA_ALONE = "import numba; numba.njit(lambda: 0)()"


def lines() -> Iterator[str]:
    for policy in ("ucb", "sparse-ucb"):
        (few, light), (many, heavy) = (_in_a_new_process(policy, d) for d in (10**4, 10**5))
        yield (
            f"{policy}, s = 50, T = 1e9, d = 10,000 and 100,000: {few:.2f} s and {many:.2f} s "
            f"({many / few:.1f} times), {light:.0f} MB and {heavy:.0f} MB"
        )
    for policy in ("imed", "sparse-imed"):
        seconds, _ = _in_a_new_process(policy, 1500)
        yield f"{policy}, s = 50, T = 1e9, d = 1,500: {seconds:.2f} s"
    problem = sb.Problem.two_level(15, 7, 0.9, 0.25)
    for horizon, runs in ((10**4, 1500), (10**6, 200)):
        play = partial(sb.simulate, problem, "ucb", horizon, runs)
        one, two = _best(partial(play, cores=1), partial(play, cores=2))
        yield f"ucb, d = 15, T = {horizon:,}: two cores are {one / two:.2f} times as fast as one"
    ours, numba = _best(partial(_python, SMALL_CALL), partial(_python, NUMBA_ALONE))
    yield f"A new process: {ours:.2f} s for a small simulation, {numba:.2f} s to start numba alone"


def _python(code: str) -> None:
    subprocess.run([sys.executable, "-c", code], check=True)


def _best(*calls: Callable[[], object], repeats: int = 9) -> list[float]:
    """Return the least wall time of each call, running the calls in turn."""
    rounds = [[timeit(call, number=1) for call in calls] for _ in range(repeats)]
    return [min(times) for times in zip(*rounds, strict=True)]


def _in_a_new_process(policy: str, d: int) -> tuple[float, float]:
    sb.simulate(sb.Problem([1]), policy, 1, 1)  # compiling takes memory of its own
    # A fork server's children do not inherit this process's peak.
    with ProcessPoolExecutor(1, get_context("forkserver")) as fresh:
        return fresh.submit(_seconds_and_megabytes, policy, d).result()


def _seconds_and_megabytes(policy: str, d: int) -> tuple[float, float]:
    problem = sb.Problem.two_level(d, 50, 0.9, 0.25)
    sb.simulate(problem, policy, 1, 1)
    seconds = timeit(lambda: sb.simulate(problem, policy, 10**9, 1), number=1)
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_per_unit / 1e6
