"""Drives the loop through many runs: in threads, with progress, a budget and a prompt Ctrl-C."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from math import ceil, log1p
from threading import Lock

import numpy as np

from sparse_bandits._engine.interpreter import interpreted, with_attributes
from sparse_bandits._engine.keys import run_keys
from sparse_bandits._engine.outcomes import Runs
from sparse_bandits._engine.state import Match, Run
from sparse_bandits._progress import progress_bar

MAX_STORED_NUMBERS = 250_000_000  # 2 GB
# Compiled code cannot be interrupted, so it returns after looking at about this many arms.
ARMS_PER_CALL = 2**21
INTERPRETED_ARMS_PER_CALL = 2**15
MONOTONE_SAVING = 64  # a monotone policy's decisions look at few of the arms
ARMS_IN_MEMORY = 10**7  # over all threads; about 6 GB
THREADED_FROM = 2000  # rounds; a shorter run is mostly Python, in which threads only contend
SHARES_PER_THREAD = 16

Advance = Callable[[float], object]  # is told of each run, or share of one, that is done


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def require_storable(runs: int, d: int, checkpoints: int, phases: int) -> None:
    numbers = runs * (d + checkpoints) * phases
    if numbers > MAX_STORED_NUMBERS:
        raise ValueError(
            f"runs: {runs:,} runs of {d:,} arms and {checkpoints:,} checkpoints make "
            f"{numbers:,} numbers, and the limit is {MAX_STORED_NUMBERS:,}"
        )


def play_runs(
    match: Match,
    seed: int,
    numbers: range,
    max_decisions: int,
    cores: int = 1,
    advance: Advance | None = None,
) -> Runs:
    d, checkpoints, phases = match.problem.d, len(match.times), len(match.phases)
    require_storable(len(numbers), d, checkpoints, phases)
    regret = np.zeros((len(numbers), checkpoints, phases))
    pulls = np.zeros((len(numbers), d, phases), np.int64)
    driver = Driver(match, seed, max_decisions)

    def fill(rows: range) -> None:
        runs = driver.finished_runs(numbers[rows.start : rows.stop])
        for row, run in zip(rows, runs, strict=False):  # a stopped driver gives fewer
            regret[row] = run.ledger.regret
            pulls[row, run.order] = run.ledger.pulls

    threads = min(cores, len(numbers), ARMS_IN_MEMORY // d)
    with progress_bar(str(match.policy), len(numbers), "runs") as bar:
        driver.advance = advance or bar.update
        if threads == 1 or match.policy._interpreted or match.horizon < THREADED_FROM:
            fill(range(len(numbers)))
        else:
            rows, size = range(len(numbers)), ceil(len(numbers) / threads / SHARES_PER_THREAD)
            with ThreadPoolExecutor(threads) as pool:
                try:
                    # In order, so that an error is that of the first run to have one.
                    list(pool.map(fill, (rows[first : first + size] for first in rows[::size])))
                finally:
                    driver.stopped = True
    return Runs(match.times, match.phases, regret, pulls)


class Driver:
    """Any number of threads may take runs from it."""

    def __init__(self, match: Match, seed: int, max_decisions: int) -> None:
        self._match, self._seed, self._max_decisions = match, seed, max_decisions
        self.advance: Advance = lambda _: None
        self.stopped, self._lock, d = False, Lock(), match.problem.d
        if match.policy._interpreted:
            self._play, arms = interpreted(match.rule), INTERPRETED_ARMS_PER_CALL
        else:
            from sparse_bandits._engine.compiler import compiled  # numba is slow to import

            self._play = compiled(match.rule, match.first_run(seed))
            saving = (
                min(MONOTONE_SAVING, ceil(d / 16)) if match.rule.MONOTONE and match.growth else 1
            )
            arms = ARMS_PER_CALL * saving
        self._per_call = max(1, arms // d)

    def finished_runs(self, numbers: range) -> Iterator[Run]:
        match = self._match
        keys = run_keys(self._seed, numbers, match.problem.d)
        for number, its_keys in zip(numbers, keys, strict=True):
            run = match.start(its_keys)
            run = with_attributes(run) if match.policy._interpreted else run
            if not self._finish(run, number):
                return
            yield run

    def _finish(self, run: Run, number: int) -> bool:
        match, told, decisions = self._match, 0.0, 0
        while not self.stopped:
            if self._play(run, min(self._per_call, self._max_decisions - decisions)):
                self._tell(1 - told)
                return True
            reached, decisions = _clock(run, "t") - 1, _clock(run, "decisions")
            if decisions >= self._max_decisions:
                raise RuntimeError(
                    f"{match.policy} used its budget of {self._max_decisions:,} decisions by round "
                    f"{reached:,} of {match.horizon:,} in run {number}. Runs cannot leap far "
                    "with tied best arms, an overstated s, rewards that are not Gaussian or "
                    "a policy that makes no promises. Shorten the horizon or raise max_decisions."
                )
            share = _share_done(match, reached)
            self._tell(share - told)
            told = share
        return False

    def _tell(self, runs: float) -> None:
        with self._lock:
            self.advance(runs)


def _share_done(match: Match, rounds: int) -> float:
    """A run that steps costs its rounds, and one that leaps about their logarithm."""
    if match.growth and (match.rule.MONOTONE or match.rule.HOLDS):
        return log1p(rounds / match.problem.d) / log1p(match.horizon / match.problem.d)
    return rounds / match.horizon


def _clock(run: Run, field: str) -> int:
    return int(run.clock[field] if isinstance(run.clock, np.void) else getattr(run.clock, field))
