"""This module simulates what a claim reads, and judges it with the workflow's own code."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from sparse_bandits._auditing.selection import Selection
from sparse_bandits._common.checks import JobError
from sparse_bandits._common.progress import progress_bar
from sparse_bandits._engine.loading.errors import described
from sparse_bandits._paper.audit import registry
from sparse_bandits._paper.audit.claim import Claim
from sparse_bandits._paper.audit.control import Tables, table_of_controls
from sparse_bandits._paper.audit.experiments import (
    CellRuns,
    Experiment,
    control_tables,
    read_experiments,
)
from sparse_bandits._paper.audit.question import PAPER_C, SPARSE_UCB, TRACE_TABLES
from sparse_bandits._paper.audit.traces import trace_tables
from sparse_bandits._paper.audit.verdicts import verdict_tables
from sparse_bandits._studies.csv_tables import joined_rows, read_table, without_noise, write_table
from sparse_bandits._studies.grid import Study
from sparse_bandits._studies.jobs import Grid, fill_part
from sparse_bandits._studies.shards import STORE
from sparse_bandits._workflow.cached import Cached

# The questions find SparseUCB's runs by these settings, which a policy in its place takes on.
AS_SPARSE_UCB = {"policy": SPARSE_UCB, "parameters": {"c": PAPER_C}, "inner": None}


class Audited(NamedTuple):
    row: dict[str, str]  # as in the claims table
    cases: pd.DataFrame
    evidence: Tables


class Auditor:
    """An auditor keeps its runs in the shard store of `folder`, as the workflow does."""

    def __init__(self, selection: Selection, folder: Path, cores: int) -> None:
        self._selection, self._folder, self._cores = selection, folder, cores
        # Claims that read the same cells share what is measured on them.
        self._experiments: dict[object, list[Experiment]] = {}
        self._measured: dict[object, Tables] = {}

    def audit(self, claim: Claim, out: Path) -> Audited:
        """Judge a claim, and write its evidence and cases in `out`."""
        studies = self._selection.studies(claim)
        evidence: Tables = {}
        grids = {name: Grid.of(study) for name, study in studies.items()}
        self._simulate(claim, list(grids.values()))
        for name, question in registry.questions().items():
            if name in studies:
                evidence |= self._evidence(claim, name, studies[name], grids[name])
            elif not question.policies and set(question.tables) & set(claim.tables):
                if name not in self._measured:
                    self._measured[name] = question.measure()
                evidence |= self._measured[name]
        # The workflow judges the tables as it has stored them.
        for name in evidence.keys() & {*claim.tables, *map(table_of_controls, claim.tables)}:
            write_table(out / f"{name}.csv", without_noise(evidence[name]))
            evidence[name] = read_table(out / f"{name}.csv")
        names = {question: study.name for question, study in studies.items()}
        tables = verdict_tables(evidence, names, self._selection.lacking(claim), [claim])
        write_table(out / "claim_cases.csv", tables["claim_cases"])
        row = {str(key): str(value) for key, value in tables["claims"].iloc[0].items()}
        return Audited(row, tables["claim_cases"], evidence)

    def _simulate(self, claim: Claim, grids: list[Grid]) -> None:
        due = []
        for grid in grids:
            lacking = Cached(grid, self._folder).lacking
            for part in (part for job in grid.jobs.values() for part in job):
                if lacking.keys() & part.shards:
                    due.append((grid, part, sum(lacking.get(name, 0) for name in part.shards)))
        total = sum(part.effort * runs for _, part, runs in due) or 1
        with progress_bar(f"Simulating for {claim.id}") as bar:

            def advance(effort: float, runs: float) -> None:
                bar.update(min(effort * runs / total, 1 - bar.n))

            for grid, part, _ in due:
                store = self._folder / STORE
                try:
                    fill_part(store, grid, part, self._cores, partial(advance, part.effort))
                except (OSError, JobError):
                    raise
                except Exception as error:  # the policy may be the user's
                    name = grid.policies[part.policy]["policy"]
                    raise JobError(f"{name} on {part.problem}: {described(error)}") from None

    def _evidence(self, claim: Claim, name: str, study: Study, grid: Grid) -> Tables:
        question, key = registry.questions()[name], (name, *study.settings, *study.players)
        if key not in self._experiments:
            self._experiments[key] = experiments = self._read(claim, name, grid)
            counts = [self._traced(study)] if question.traced else []
            self._measured[key] = question.measure(experiments, *counts)
        control = claim.control
        if control and control in question.controls and (key, control) not in self._measured:
            self._measured[key, control] = control_tables(
                question, self._experiments[key], [control]
            )
        return self._measured[key] | self._measured.get((key, control), {})

    def _read(self, claim: Claim, question: str, grid: Grid) -> list[Experiment]:
        # A question may need the horizons of policies that are left out.
        whole, problems = self._selection.stored(claim)[question], grid.problems
        for label, stored in problems.items():
            stored.policies = whole[label].policies
        experiments = read_experiments(problems, self._folder / STORE)
        return list(map(_as_sparse_ucb, experiments)) if self._selection.policy else experiments

    def _traced(self, study: Study) -> Tables:
        played = ((label, cell) for label, policy, cell in study.cells() if policy == SPARSE_UCB)
        cells = {label: cell for label, cell in played if (study.name, label) not in self._measured}
        count = partial(trace_tables, runs=range(study.runs))
        with progress_bar("Tracing", len(cells), "problems") as bar:
            pool = ThreadPoolExecutor(self._cores)
            try:
                for label, tables in zip(
                    cells, pool.map(count, cells, cells.values()), strict=True
                ):
                    self._measured[study.name, label] = tables
                    bar.update()
            finally:
                pool.shutdown(cancel_futures=True)
        counted = [self._measured[study.name, label] for label in study.settings]
        return {name: joined_rows([tables[name] for tables in counted]) for name in TRACE_TABLES}


def _as_sparse_ucb(experiment: Experiment) -> Experiment:
    spec, runs = experiment.entries[SPARSE_UCB]
    entries = experiment.entries | {SPARSE_UCB: CellRuns(spec | AS_SPARSE_UCB, runs)}
    return replace(experiment, entries=entries)
