"""A study's problems with their runs, and the rows that several evidence tables share."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sparse_bandits._engine.outcomes import Runs
from sparse_bandits._families.family import Floats
from sparse_bandits._paper.audit.control import Tables, table_of_controls
from sparse_bandits._paper.audit.question import (
    LEAST_HORIZON,
    PAPER_C,
    SPARSE_MOSS,
    SPARSE_UCB,
    TRACE_TABLES,
    UCB,
    Question,
)
from sparse_bandits._studies.csv_tables import joined_rows, read_tables
from sparse_bandits._studies.estimates import estimate, late_checkpoint, late_slopes, ratio
from sparse_bandits._studies.manifest import StoredProblem
from sparse_bandits._studies.shards import joined, read_shard
from sparse_bandits._studies.tables import bound_columns
from sparse_bandits._theory.printed import printed_upper_bound
from sparse_bandits._theory.problem import Problem
from sparse_bandits._theory.upper import upper_bound

Row = dict[str, Any]
# As a horizon, it stands for the slope against log T.
LONG_RUN = np.inf


class Played(NamedTuple):
    spec: dict[str, Any]  # of the cell
    runs: Runs


@dataclass(frozen=True)
class Experiment:
    """One problem, and each policy's runs on it."""

    problem: Problem
    about: Row
    entries: dict[str, Played]  # by the policy's label

    @cached_property
    def papers_policies(self) -> dict[tuple[str, float], Runs]:
        """The paper's policies when told the true s, by name and c."""
        return {
            (spec["policy"], spec["parameters"]["c"]): runs
            for spec, runs in self.entries.values()
            if spec["policy"] in (UCB, SPARSE_UCB, SPARSE_MOSS)
            and spec["parameters"].get("s", self.problem.s) == self.problem.s
        }

    def runs(self, policy: str, c: float = PAPER_C) -> Runs:
        return self.papers_policies[policy, c]

    @property
    def horizon(self) -> int:
        return int(self.runs(SPARSE_UCB).times[-1])

    @property
    def common_horizon(self) -> int:
        return int(reduce(np.intersect1d, (runs.times for _, runs in self.entries.values()))[-1])

    def by_phase(self, label: str, t: int) -> Floats:
        """Each run's regret in each phase, at this checkpoint."""
        runs = self.entries[label].runs
        return runs.regret_by_phase[:, runs.times.searchsorted(t)]

    @property
    def policies(self) -> list[str]:
        return [name for name in (UCB, SPARSE_UCB) if (name, PAPER_C) in self.papers_policies]

    @property
    def paired_bonuses(self) -> list[float]:
        """Each c at which both policies were played."""
        return [
            c
            for name, c in self.papers_policies
            if name == UCB and (SPARSE_UCB, c) in self.papers_policies
        ]

    @cached_property
    def bounds(self) -> Row:
        return bound_columns(self.problem, self.horizon)


def read_experiments(problems: dict[str, StoredProblem], store: Path) -> list[Experiment]:
    experiments = []
    for label, stored in problems.items():
        problem, entries = stored.problem(), {}
        for policy, names in stored.shards.items():
            shards = [read_shard(store, name) for name in names]
            entries[policy] = Played(shards[0].cell, joined([shard.runs for shard in shards]))
        about = {"problem": label, "d": problem.d, "s": problem.s, "best": problem.means.max()}
        about |= {key: getattr(stored, key) for key in ("gap", "sigma", "threshold")}
        experiments.append(Experiment(problem, about, entries))
    return experiments


def prefixed(name: str, samples: Floats) -> Row:
    """A further estimate in a row: its mean under this name, and its 95% interval."""
    found = estimate(samples)
    return {name: found["mean"], f"{name}_low": found["low"], f"{name}_high": found["high"]}


def at_horizons(runs: Runs) -> dict[float, Floats]:
    """Each run's regret at the powers of ten from 1,000 on, and at the horizon."""
    regret, times = runs.regret, runs.times.tolist()
    shown = {10**k for k in range(len(str(times[-1]))) if 10**k >= LEAST_HORIZON / 10}
    return {t: regret[:, k] for k, t in enumerate(times) if t in shown or t == times[-1]}


def slope_table(experiments: Iterable[Experiment]) -> pd.DataFrame:
    """Each policy's late slope, beside the problem's bounds."""

    def rows(experiment: Experiment) -> Iterator[Row]:
        about = experiment.about | experiment.bounds
        for policy in experiment.policies:
            runs = experiment.runs(policy)
            round_robins = runs.regret_by_phase[..., runs.phases.index("round-robin")]
            late = round_robins[:, -1] > round_robins[:, late_checkpoint(runs)]
            counts = {"policy": policy, "runs_with_late_round_robin": late.sum()}
            yield about | counts | estimate(late_slopes(runs))

    return pd.DataFrame(row for experiment in experiments for row in rows(experiment))


def ratio_table(experiments: Iterable[Experiment]) -> pd.DataFrame:
    """SparseUCB's mean regret over UCB's at each horizon, and the same for their slopes."""

    def rows(experiment: Experiment) -> Iterator[Row]:
        bounds = experiment.bounds
        about = experiment.about | {
            key: bounds[key] for key in ("printed_regime", "regime", "horizon")
        }
        for c in experiment.paired_bonuses:
            ours, theirs = (
                at_horizons(runs) | {LONG_RUN: late_slopes(runs)}
                for runs in (experiment.runs(SPARSE_UCB, c), experiment.runs(UCB, c))
            )
            for t in ours:
                yield about | {"c": c, "t": t} | estimate(ratio(ours[t], theirs[t]))

    return pd.DataFrame(row for experiment in experiments for row in rows(experiment))


def regret_table(experiments: Iterable[Experiment]) -> pd.DataFrame:
    """Each policy's mean regret at the powers of ten."""
    return pd.DataFrame(
        experiment.about | {"policy": policy, "t": t} | estimate(regret)
        for experiment in experiments
        for policy in experiment.policies
        for t, regret in at_horizons(experiment.runs(policy)).items()
    )


def theorem_4_table(experiments: Iterable[Experiment]) -> pd.DataFrame:
    """SparseUCB's regret beside Theorem 4, as printed and corrected."""
    return pd.DataFrame(
        experiment.about
        | {
            "t": t,
            "printed_upper_bound": printed_upper_bound(experiment.problem, t),
            "upper_bound": upper_bound(experiment.problem, t),
        }
        | estimate(regret)
        for experiment in experiments
        for t, regret in at_horizons(experiment.runs(SPARSE_UCB)).items()
    )


def sweeps(shapes: Sequence[tuple[int, int]]) -> dict[str, list[tuple[int, int]]]:
    """Of these pairs (d, s), the longest row along d at one s, and along s at one d."""
    ordered = sorted(set(shapes))
    along_d = max(([other for other in ordered if other[1] == s] for _, s in ordered), key=len)
    along_s = max(([other for other in ordered if other[0] == d] for d, _ in ordered), key=len)
    return {"d": along_d, "s": along_s}


def evidence_for(
    question: Question, problems: dict[str, StoredProblem], store: Path, traces: Sequence[Path]
) -> Tables:
    """A question's tables, from its study's shards and from these folders of counts in traces."""
    if not question.policies:
        return question.measure()
    experiments = read_experiments(problems, store)
    controls = _control_tables(question, experiments)
    if not question.traced:
        return question.measure(experiments) | controls
    counts = {
        name: read_tables(folder / f"{name}.csv" for folder in traces) for name in TRACE_TABLES
    }
    return question.measure(experiments, counts) | controls


def _control_tables(question: Question, experiments: list[Experiment]) -> Tables:
    made = {control.name: measure(experiments) for control, measure in question.controls.items()}
    return {
        table_of_controls(table): joined_rows(
            [its[table].assign(control=name) for name, its in made.items() if table in its]
        )
        for table in question.controlled
    }
