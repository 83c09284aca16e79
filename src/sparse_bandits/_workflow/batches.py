"""Plans the simulation: which shards the studies need, and the jobs that make them."""

from pathlib import Path

from sparse_bandits._study.cells import Cell, problem_spec
from sparse_bandits._study.grid import Study
from sparse_bandits._study.manifest import Manifest, StoredProblem
from sparse_bandits._study.shards import UnusableShardError, blocks, read_shard, shard_name
from sparse_bandits._workflow.jobs import Job

STORE = "results/shards"
# Starting a job costs about a second.
SHARDS_PER_BATCH = 8


class Batches:
    def __init__(self, studies: list[Study]) -> None:
        self.jobs: dict[
            str, Job
        ] = {}  # by key, so that studies share the cells they have in common
        self._shards: dict[str, list[str]] = {}
        self.manifest = Manifest(studies={study.name: self._plan(study) for study in studies})

    def withdraw_false_receipts(self) -> list[str]:
        """Have Snakemake redo each batch that has lost a shard. Returns what was found wrong."""
        faults = []
        for key, job in self.jobs.items():
            receipt = Path(job.outputs[0])
            for name in self._shards[key] if receipt.exists() else ():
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
        for problem, policy, cell in study.cells():
            stored[problem].shards[policy] = self._plan_cell(cell, study, f"{policy} on {problem}")
        return stored

    def _plan_cell(self, cell: Cell, study: Study, title: str) -> list[str]:
        key, all_blocks = cell.key(), blocks(study.runs)
        names = [shard_name(key, block) for block in all_blocks]
        order = {"store": STORE, "spec": cell.spec(), "key": key}
        for first in range(0, len(names), SHARDS_PER_BATCH):
            part = slice(first, first + SHARDS_PER_BATCH)
            ends = [(block.start, block.stop) for block in all_blocks[part]]
            job = Job(
                "simulate",
                "_study.batch",
                order | {"blocks": ends, "max_decisions": study.max_decisions},
                outputs=["receipt.json"],
                title=f"{title}, runs {ends[0][0]} to {ends[-1][1] - 1}",
            )
            self.jobs[job.key], self._shards[job.key] = job, names[part]
        return names
