"""`simulate` and `trace`: check the arguments, then drive the compiled loop."""

from collections.abc import Callable, Iterable, Iterator
from math import log
from pathlib import Path

import numpy as np

from sparse_bandits._checks import MAX_HORIZON, MAX_RUNS, MAX_SEED, whole_number
from sparse_bandits._engine.checkpoints import checked_times, log_spaced
from sparse_bandits._engine.interpreter import interpreted, with_attributes
from sparse_bandits._engine.keys import run_keys
from sparse_bandits._engine.outcomes import Runs, Trace
from sparse_bandits._engine.state import Match, Run
from sparse_bandits._problem import Problem
from sparse_bandits._progress import progress_bar
from sparse_bandits.policies._registry import Policy, as_policy

MAX_DECISIONS = 10**8
MAX_TRACE = 10**7
MAX_STORED_NUMBERS = 250_000_000  # 2 GB
GROWTH = 3
# Compiled code cannot be interrupted, so it returns after looking at about this many arms.
ARMS_PER_CALL = 2**21
INTERPRETED_ARMS_PER_CALL = 2**15

Advance = Callable[[float], object]  # is told of each run, or share of one, that is done


def simulate(
    problem: Problem,
    policy: Policy | str | Path,
    horizon: float,
    runs: int = 100,
    seed: int = 0,
    *,
    times: Iterable[float] | None = None,
    leap: bool = True,
    max_decisions: float = MAX_DECISIONS,
) -> Runs:
    """Play `runs` independent runs of `horizon` rounds.

    Rewards depend on (seed, run, arm, pull number) alone, so policies face the same rewards.
    `times` sets the checkpoints. `leap=False` asks the policy in every round, and gives the same
    result slowly. A run that needs more than `max_decisions` decisions raises RuntimeError.
    """
    horizon = whole_number("horizon", horizon, 1, MAX_HORIZON)
    runs = whole_number("runs", runs, 1, MAX_RUNS)
    seed = whole_number("seed", seed, 0, MAX_SEED)
    max_decisions = whole_number("max_decisions", max_decisions, 1, MAX_HORIZON)
    if not isinstance(leap, bool | np.bool_):
        raise TypeError(f"leap must be True or False, not {leap!r}")
    times = log_spaced(horizon) if times is None else checked_times(times, horizon)
    match = Match(problem, as_policy(policy), np.union1d(times, horizon), GROWTH if leap else 0)
    played = play_runs(match, seed, range(runs), max_decisions)
    regret = played.regret_by_phase[:, : len(times)]
    return Runs(times, played.phases, regret, played.pulls_by_phase)


def trace(
    problem: Problem, policy: Policy | str | Path, horizon: float, seed: int = 0, run: int = 0
) -> Trace:
    """Run number `run` of `simulate`, round by round."""
    horizon = whole_number("a trace's horizon", horizon, 1, MAX_TRACE)
    seed = whole_number("seed", seed, 0, MAX_SEED)
    run = whole_number("run", run, 0, MAX_RUNS - 1)
    match = Match(problem, as_policy(policy), np.array([horizon]), growth=0, tracing=True)
    (played,) = finished_runs(match, seed, range(run, run + 1), horizon)
    ledger, names = played.ledger, np.array(match.phases, dtype=object)
    return Trace(ledger.traced_arms, ledger.traced_rewards, names[ledger.traced_phases])


def play_runs(
    match: Match, seed: int, numbers: range, max_decisions: int, advance: Advance | None = None
) -> Runs:
    d, checkpoints, phases = match.problem.d, len(match.times), len(match.phases)
    require_storable(len(numbers), d, checkpoints, phases)
    regret = np.zeros((len(numbers), checkpoints, phases))
    pulls = np.zeros((len(numbers), d, phases), np.int64)
    for row, run in enumerate(finished_runs(match, seed, numbers, max_decisions, advance)):
        regret[row] = run.ledger.regret
        pulls[row, run.order] = run.ledger.pulls
    return Runs(match.times, match.phases, regret, pulls)


def require_storable(runs: int, d: int, checkpoints: int, phases: int) -> None:
    numbers = runs * (d + checkpoints) * phases
    if numbers > MAX_STORED_NUMBERS:
        raise ValueError(
            f"runs: {runs:,} runs of {d:,} arms and {checkpoints:,} checkpoints make "
            f"{numbers:,} numbers, and the limit is {MAX_STORED_NUMBERS:,}"
        )


def finished_runs(
    match: Match, seed: int, numbers: range, max_decisions: int, advance: Advance | None = None
) -> Iterator[Run]:
    d, is_interpreted = match.problem.d, match.policy._interpreted
    if is_interpreted:
        play = interpreted(match.rule)
    else:
        from sparse_bandits._engine.compiler import compiled  # numba is slow to import

        play = compiled(match.rule, match.start(next(run_keys(seed, numbers[:1], d))))
    per_call = max(1, (INTERPRETED_ARMS_PER_CALL if is_interpreted else ARMS_PER_CALL) // d)
    with progress_bar(str(match.policy), len(numbers), "runs") as bar:
        advance = advance or bar.update
        for number, keys in zip(numbers, run_keys(seed, numbers, d), strict=True):
            run = with_attributes(match.start(keys)) if is_interpreted else match.start(keys)
            told = 0.0
            while not play(run, min(per_call, max_decisions - _clock(run, "decisions"))):
                reached, decisions = _clock(run, "t") - 1, _clock(run, "decisions")
                if decisions >= max_decisions:
                    raise RuntimeError(
                        f"{match.policy} used its budget of {max_decisions:,} decisions by round "
                        f"{reached:,} of {match.horizon:,} in run {number}. Runs cannot leap far "
                        "with tied best arms, an overstated s, rewards that are not Gaussian or "
                        "a policy that makes no promises. "
                        "Shorten the horizon or raise max_decisions."
                    )
                share = max(told, _share_done(reached, decisions, match.horizon))
                advance(share - told)
                told = share
            advance(1 - told)
            yield run


def _share_done(rounds: int, decisions: int, horizon: int) -> float:
    """A run that steps costs its rounds, and one that leaps about their logarithm."""
    return rounds / horizon if 100 * decisions > rounds else log(rounds) / log(horizon)


def _clock(run: Run, field: str) -> int:
    return int(run.clock[field] if isinstance(run.clock, np.void) else getattr(run.clock, field))
