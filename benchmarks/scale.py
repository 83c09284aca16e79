"""How time and memory go with the arms, the cores and a new process."""

import resource
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from time import perf_counter

import sparse_bandits as sb

SMALL_CALL = "import sparse_bandits as sb; sb.simulate(sb.Problem([0.9, 0]), 'ucb', 1e4, 10)"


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
    for horizon, runs in ((10**4, 2000), (10**6, 300)):
        one, two = (
            _best(lambda: sb.simulate(problem, "ucb", horizon, runs, cores=cores))  # noqa: B023
            for cores in (1, 2)
        )
        yield f"ucb, d = 15, T = {horizon:,}: two cores are {one / two:.2f} times as fast as one"
    seconds = _best(lambda: subprocess.run([sys.executable, "-c", SMALL_CALL], check=True))
    yield f"A small simulation in a new process, once compiled: {seconds:.2f} s"


def _best(call: Callable[[], object], repeats: int = 5) -> float:
    times = []
    for _ in range(repeats):
        start = perf_counter()
        call()
        times.append(perf_counter() - start)
    return min(times)


def _in_a_new_process(policy: str, d: int) -> tuple[float, float]:
    sb.simulate(sb.Problem([1]), policy, 1, 1)  # compiling takes memory of its own
    # A fork server's children do not inherit this process's peak.
    with ProcessPoolExecutor(1, get_context("forkserver")) as fresh:
        return fresh.submit(_seconds_and_megabytes, policy, d).result()


def _seconds_and_megabytes(policy: str, d: int) -> tuple[float, float]:
    problem = sb.Problem.two_level(d, 50, 0.9, 0.25)
    sb.simulate(problem, policy, 1, 1)
    seconds = _best(lambda: sb.simulate(problem, policy, 10**9, 1), repeats=1)
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_per_unit / 1e6
