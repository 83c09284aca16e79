"""This module defines `simulate` and `trace`, which check their arguments and play runs."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np

from sparse_bandits._common.checks import MAX_BATCH, MAX_HORIZON, MAX_RUNS, MAX_SEED, whole_number
from sparse_bandits._engine.driver import (
    Driver,
    available_cores,
    budget_fault,
    play_runs,
    require_storable,
)
from sparse_bandits._engine.outcomes import Runs, Trace, checked_times, log_spaced
from sparse_bandits._engine.policy import Policy, as_policy
from sparse_bandits._engine.state.run import Setup
from sparse_bandits._theory.problem import Problem, require_problem

MAX_DECISIONS = 10**8
MAX_TRACE = 10**7
MAX_CORES = 4096
GROWTH = 3


def simulate(
    problem: Problem,
    policy: Policy | str | Path,
    horizon: float,
    runs: int = 100,
    seed: int = 0,
    *,
    times: Iterable[float] | None = None,
    batch: float = 1,
    leap: bool = True,
    max_decisions: float = MAX_DECISIONS,
    cores: int | None = None,
) -> Runs:
    """Play independent runs of a policy on a problem.

    Parameters
    ----------
    problem : Problem
    policy : Policy, str or Path
        A name or a file's path stands for that policy at its defaults. A policy from a file plays
        its first run twice, and raises ValueError if the results differ.
    horizon : int
        The number of rounds in a run, at most 10¹². ``1e9`` is accepted.
    runs, seed : int
        Rewards depend on (seed, run, arm, pull number) alone, so policies face the same rewards.
    times : sequence of int, optional
        The checkpoints. The default has 20 a decade, with each power of ten and the horizon.
    batch : int
        Rewards reach the policy in batches of this many rounds, at most 10⁷. Within a batch it
        chooses as `Agent.choose_many` does. Above 1, it decides every round.
    leap : bool
        False asks the policy in every round, and gives the same result slowly.
    max_decisions : int
        A run that needs more raises RuntimeError: at once, if the policy decides every round.
    cores : int, optional
        The number of threads, by default one for each core. It does not affect the results.

    Returns
    -------
    Runs
        `times` (k,), `regret` (runs, k) and `pulls` (runs, d); and, split by the policy's `phases`,
        `regret_by_phase` and `pulls_by_phase`.

    Examples
    --------
    >>> import sparse_bandits as sb
    >>> runs = sb.simulate(sb.Problem([0.9, 0.5, 0]), "sparse-ucb", 1e9, runs=3, times=[1e3, 1e9])
    >>> runs.regret.shape, runs.pulls.sum(axis=1).tolist()
    ((3, 2), [1000000000, 1000000000, 1000000000])
    """
    horizon = whole_number("horizon", horizon, 1, MAX_HORIZON)
    runs = whole_number("runs", runs, 1, MAX_RUNS)
    seed = whole_number("seed", seed, 0, MAX_SEED)
    batch = whole_number("batch", batch, 1, MAX_BATCH)
    max_decisions = whole_number("max_decisions", max_decisions, 1, MAX_HORIZON)
    cores = available_cores() if cores is None else whole_number("cores", cores, 1, MAX_CORES)
    if not isinstance(leap, bool | np.bool_):
        raise TypeError(f"leap must be True or False, not {leap!r}")
    policy = as_policy(policy)
    require_problem(problem)
    require_room = partial(require_storable, runs, problem.d, phases=len(policy._definition.PHASES))
    times = log_spaced(horizon) if times is None else checked_times(times, horizon, require_room)
    setup = Setup(problem, policy, np.union1d(times, horizon), GROWTH if leap else 0, batch=batch)
    if message := budget_fault(policy, horizon, max_decisions, leap, batch):
        raise RuntimeError(message)
    played = play_runs(setup, seed, range(runs), max_decisions, cores)
    regret = played.regret_by_phase[:, : len(times)]
    return Runs(times, played.phases, regret, played.pulls_by_phase)


def trace(
    problem: Problem,
    policy: Policy | str | Path,
    horizon: float,
    seed: int = 0,
    run: int = 0,
    *,
    batch: float = 1,
) -> Trace:
    """Return one run of `simulate`, round by round.

    Parameters
    ----------
    problem : Problem
    policy : Policy, str or Path
    horizon : int
        At most 10⁷.
    seed, run : int
        The seed of `simulate`, and the number of the run, counting from 0.
    batch : int
        As in `simulate`.

    Returns
    -------
    Trace
        `arms`, `rewards` and `phases`, in which entry t - 1 is round t.

    Examples
    --------
    >>> import sparse_bandits as sb
    >>> played = sb.trace(sb.Problem([0.9, 0.5, 0]), "sparse-ucb", horizon=1000)
    >>> played.phases[0], played.phases[-1]
    ('round-robin', 'ucb')
    """
    horizon = whole_number("a trace's horizon", horizon, 1, MAX_TRACE)
    seed = whole_number("seed", seed, 0, MAX_SEED)
    run = whole_number("run", run, 0, MAX_RUNS - 1)
    batch = whole_number("batch", batch, 1, MAX_BATCH)
    setup = Setup(problem, as_policy(policy), np.array([horizon]), 0, tracing=True, batch=batch)
    (played,) = Driver(setup, seed, horizon).finished_runs(range(run, run + 1), replaying=True)
    ledger, names = played.ledger, np.array(setup.phases, dtype=object)
    return Trace(ledger.traced_arms, ledger.traced_rewards, names[ledger.traced_phases])
