"""Plans the simulation: which shards the studies need, and the jobs that make them."""

from collections.abc import Iterator, Sequence
from math import ceil
from pathlib import Path
from typing import TypeVar

from sparse_bandits._audit.roles import cast
from sparse_bandits._study.batch import Part
from sparse_bandits._study.cells import problem_spec
from sparse_bandits._study.grid import Study
from sparse_bandits._study.manifest import Manifest, StoredProblem
from sparse_bandits._study.shards import UnusableShardError, blocks, read_shard, shard_name
from sparse_bandits._workflow.jobs import Job

T = TypeVar("T")

STORE = "results/shards"
# Starting a job costs about a second. So a job makes several shards of a cell and, once a study
# has jobs enough to keep the cores busy, several cells.
SHARDS_PER_PART = 8
ENOUGH_JOBS = 16
MOST_PARTS_PER_JOB = 10


class Batches:
    def __init__(self, studies: list[Study]) -> None:
        self.jobs: list[Job] = []
        self._shards: dict[Job, list[str]] = {}
        # Studies share the parts that they have in common.
        self._makers: dict[tuple[str, int], Job] = {}
        self._needs: dict[str, set[Job]] = {}
        stored = {study.name: self._plan(study) for study in studies}
        self.manifest = Manifest(studies=stored, audit=cast(studies))

    def receipts(self, studies: Sequence[str]) -> list[str]:
        """The files whose existence says that these studies have all their shards."""
        return sorted({job.outputs[0] for study in studies for job in self._needs[study]})

    def withdraw_false_receipts(self) -> list[str]:
        """Have Snakemake redo each batch that has lost a shard. Returns what was found wrong."""
        faults = []
        for job in self.jobs:
            receipt = Path(job.outputs[0])
            for name in self._shards[job] if receipt.exists() else ():
                try:
                    read_shard(Path(STORE), name)
                except UnusableShardError as error:
                    faults.append(f"{error}; it will be made again")
                    receipt.unlink(missing_ok=True)
        return faults

    def _plan(self, study: Study) -> dict[str, StoredProblem]:
        stored = {
            label: StoredProblem(**problem_spec(problem), gap=gap, seed=seed, shards={})
            for label, (problem, gap, seed) in study.settings.items()
        }
        parts: dict[tuple[str, int], Part] = {}
        for problem, policy, cell in study.cells():
            key, names = cell.key(), stored[problem].shards.setdefault(policy, [])
            for some in _chunks(blocks(study.runs), SHARDS_PER_PART):
                title = f"{policy} on {problem}, runs {some[0].start} to {some[-1].stop - 1}"
                ends = [(block.start, block.stop) for block in some]
                part = Part(title=title, spec=cell.spec(), key=key, blocks=ends)
                names += _shard_names(part)
                parts[names[-1], study.max_decisions] = part

        new = [identity for identity in parts if identity not in self._makers]
        per_job = min(MOST_PARTS_PER_JOB, ceil(len(parts) / ENOUGH_JOBS))
        for identities in _chunks(new, per_job):
            job = self._add_job([parts[identity] for identity in identities], study)
            self._makers |= dict.fromkeys(identities, job)
        self._needs[study.name] = {self._makers[identity] for identity in parts}
        return stored

    def _add_job(self, parts: list[Part], study: Study) -> Job:
        others = f", and {len(parts) - 1} more of {study.name}" if len(parts) > 1 else ""
        job = Job(
            "simulate",
            "_study.batch",
            {"store": STORE, "parts": parts, "max_decisions": study.max_decisions},
            outputs=["receipt.json"],
            title=parts[0]["title"] + others,
        )
        self.jobs.append(job)
        self._shards[job] = [name for part in parts for name in _shard_names(part)]
        return job


def _shard_names(part: Part) -> list[str]:
    return [shard_name(part["key"], range(*ends)) for ends in part["blocks"]]


def _chunks(items: list[T], size: int) -> Iterator[list[T]]:
    return (items[first : first + size] for first in range(0, len(items), size))
