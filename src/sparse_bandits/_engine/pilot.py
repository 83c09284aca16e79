"""What a run costs on this machine, from playing it or, if it is long, its start."""

from math import log
from time import process_time
from typing import NamedTuple

import numpy as np

from sparse_bandits._engine.driver import Driver, clock_of
from sparse_bandits._engine.state.run import Setup

# A pilot goes on for this share of the time that it foresees, within these limits in seconds.
SHARE, SHORTEST, LONGEST = 0.05, 0.1, 10.0
QUICK = 0.01  # seconds; such a run is timed again with others, as the first is the slowest
QUICK_RUNS = 5


class Cost(NamedTuple):
    seconds: float
    decisions: float


def pilot(setup: Setup, seed: int, max_decisions: int, runs: float) -> Cost:
    """Of one run. It stands for `runs` runs, which sets how much time it is worth."""
    driver = Driver(setup, seed, max_decisions)  # compiling is not timed
    start = process_time()
    (run,) = driver.new_runs(range(1))
    rounds, costs = [], []
    while True:
        ended = driver.play_on(run)
        rounds.append(clock_of(run, "t") - 1)
        costs.append(Cost(process_time() - start, clock_of(run, "decisions")))
        whole = extrapolated(rounds, costs, setup.horizon, setup.skips)
        worth = np.clip(SHARE * runs * whole.seconds, SHORTEST, LONGEST)
        if ended or costs[-1].seconds > worth or costs[-1].decisions >= max_decisions:
            break
    if ended and whole.seconds < QUICK:
        start = process_time()
        played = sum(1 for _ in driver.finished_runs(range(QUICK_RUNS)))
        return Cost((process_time() - start) / played, whole.decisions)
    return whole


def extrapolated(rounds: list[int], costs: list[Cost], horizon: int, skips: bool) -> Cost:
    """From the later half of the pilot: as a power of the rounds if they are skipped, else a line.

    Either errs on the high side while arms are still being ruled out.
    """
    half = (len(rounds) - 1) // 2
    then, now = rounds[half], rounds[-1]

    def at_horizon(earlier: float, later: float) -> float:
        if then == now or earlier == 0:
            return later * horizon / now
        if skips:
            return float(later * (horizon / now) ** min(log(later / earlier, now / then), 1))
        return later + (later - earlier) * (horizon - now) / (now - then)

    return Cost(*map(at_horizon, costs[half], costs[-1]))
