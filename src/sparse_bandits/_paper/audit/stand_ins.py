"""Define the controls that several questions share, and play them in place of SparseUCB."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import ceil

from sparse_bandits._engine.outcomes import Runs
from sparse_bandits._engine.policy import Policy, policy
from sparse_bandits._engine.simulation import simulate
from sparse_bandits._paper.audit.control import Control, Tables
from sparse_bandits._paper.audit.experiments import CellRuns, Experiment
from sparse_bandits._paper.audit.question import SPARSE_UCB, UCB, Measure
from sparse_bandits._theory.problem import Problem
from sparse_bandits.policies import moss, oracle, sparse, uniform

# The controls load these policies by name. The import makes the workflow track their source.
PLAYED = (moss, oracle, sparse, uniform)

# A control is wrong by a wide margin, so short runs show it.
HORIZON, MOST_PROBLEMS = 10**5, 25

SWAPPED = Control("swapped", "UCB and SparseUCB in each other's place")
STUCK = Control("stuck", "SparseUCB given s + 1, which keeps it in round-robins")
WASTEFUL = Control("wasteful", "SparseUCB with five times the bonus (c = 100)")
ORACLE = Control("oracle", "An oracle that is given the good arms")

POLICIES: dict[Control, Callable[[Problem], Policy]] = {
    STUCK: lambda problem: policy(SPARSE_UCB, s=min(problem.s + 1, problem.d)),
    WASTEFUL: lambda _: policy(SPARSE_UCB, c=100),
    ORACLE: lambda _: policy("oracle"),
}


def measured_by(measure: Measure, *controls: Control) -> dict[Control, Measure]:
    """Return a question's `controls`: `measure` applied with each control in SparseUCB's place."""

    def measured(control: Control, experiments: list[Experiment]) -> Tables:
        step = 1 if control == SWAPPED else ceil(len(experiments) / MOST_PROBLEMS)
        return measure([_with_stand_in(experiment, control) for experiment in experiments[::step]])

    return {control: partial(measured, control) for control in controls}


def with_runs(experiment: Experiment, runs: dict[str, Runs]) -> Experiment:
    """Return the experiment with only the labels in `runs`, and with their runs replaced."""
    entries = {label: CellRuns(experiment.entries[label].spec, runs[label]) for label in runs}
    return replace(experiment, entries=entries, unread=())


def simulate_control(experiment: Experiment, stand_in: Policy) -> Runs:
    runs = experiment.control_runs
    return simulate(experiment.problem, stand_in, HORIZON, runs, experiment.seed, cores=1)


def _with_stand_in(experiment: Experiment, control: Control) -> Experiment:
    if control == SWAPPED:
        swapped = {UCB: experiment.runs(SPARSE_UCB), SPARSE_UCB: experiment.runs(UCB)}
        return with_runs(experiment, swapped)
    policies = {UCB: policy(UCB), SPARSE_UCB: POLICIES[control](experiment.problem)}
    runs = {label: simulate_control(experiment, policies[label]) for label in experiment.policies}
    return with_runs(experiment, runs)
