"""Every job of a run, from its studies."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sparse_bandits._digests import PACKAGE, file_digest
from sparse_bandits._study import manifest
from sparse_bandits._study.cells import Cell, problem_spec
from sparse_bandits._study.grid import Study
from sparse_bandits._study.shards import UnusableShardError, blocks, read_shard, shard_name
from sparse_bandits._workflow.config import DIAGRAMS, read_studies
from sparse_bandits._workflow.jobs import Job

STORE = "results/shards"
SHARDS_PER_BATCH = 8
TABLES = ("regret", "regret_by_phase", "differences", "slopes", "lower_bounds")
PAPER_STUDIES = ("figure3", "figure4")
PAGES = "_report/templates/*.html"


class Plan:
    """Raises ValueError for a bad config or study. Making a plan writes nothing."""

    def __init__(self, config: dict[str, Any], root: Path) -> None:
        studies = read_studies(config, root / "config/studies")
        self._jobs: dict[str, Job] = {}
        self._shards: dict[Job, list[str]] = {}

        stored = {study.name: self._plan_simulation(study) for study in studies}
        self.tables = self._add(
            "tabulate",
            "_study.tables",
            {"store": STORE, "manifest": manifest.Manifest(studies=stored).model_dump()},
            [*(f"tables/{name}.csv" for name in TABLES), manifest.FILE_NAME],
            inputs=[receipt for batch in self._shards for receipt in batch.outputs],
        )
        self.bound_table = self._add_reader(
            "bound_table", "_report.bound_table", {}, ["lower_bounds.md", "lower_bounds.tex"]
        )
        self.figures = {name: self._plan_diagram(name) for name in DIAGRAMS}
        self.figures |= {study.name: self._plan_regret_figure(study.name) for study in studies}
        self.notebooks = dict(self._plan_notebooks(root / "notebooks"))
        self.index = self._add_reader(
            "index_page",
            "_report.index_page",
            {"figures": self._pngs(), "notebooks": list(self.notebooks)},
            ["index.html"],
            inputs=list(self._pngs().values()),
            also_depends_on=_package_digest(PAGES),
        )
        # Everything is asked for by name: Snakemake would not remake a missing intermediate.
        everything = [path for job in self._jobs.values() for path in job.outputs]
        copies = {"copies": dict(self._copies())}
        self.publish = self._add("all", "_report.publish", copies, [], inputs=everything)

    def inputs(self, wildcards: Any) -> list[str]:
        return self._jobs[wildcards.key].inputs

    def title(self, wildcards: Any) -> str:
        return self._jobs[wildcards.key].title

    def write_orders(self) -> None:
        for job in self._jobs.values():
            job.write_order()

    def withdraw_false_receipts(self) -> list[str]:
        """Have Snakemake redo each batch that has lost a shard. Returns what was found wrong."""
        faults = []
        for batch, names in self._shards.items():
            receipt = Path(batch.outputs[0])
            for name in names if receipt.exists() else ():
                try:
                    read_shard(Path(STORE), name)
                except UnusableShardError as error:
                    faults.append(f"{error}, and will be made again")
                    receipt.unlink(missing_ok=True)
        return faults

    def _add(self, *arguments: Any, **options: Any) -> Job:
        job = Job(*arguments, **options)
        return self._jobs.setdefault(job.key, job)

    def _add_reader(
        self, rule: str, module: str, arguments: dict[str, Any], outputs: list[str], **options: Any
    ) -> Job:
        """A job that opens the tables."""
        options["inputs"] = self.tables.outputs + options.get("inputs", [])
        return self._add(
            rule, module, {"results": self.tables.folder} | arguments, outputs, **options
        )

    def _plan_simulation(self, study: Study) -> dict[str, manifest.StoredProblem]:
        stored = {
            label: manifest.StoredProblem(**problem_spec(problem), gap=gap, seed=seed, shards={})
            for label, (problem, gap, seed) in study.settings.items()
        }
        for problem, policy, cell in study.cells():
            stored[problem].shards[policy] = self._plan_cell(cell, study, f"{policy} on {problem}")
        return stored

    def _plan_cell(self, cell: Cell, study: Study, title: str) -> list[str]:
        key, all_blocks = cell.key(), blocks(study.runs)
        names = [shard_name(key, block) for block in all_blocks]
        order = {
            "store": STORE,
            "spec": cell.spec(),
            "key": key,
            "max_decisions": study.max_decisions,
        }
        for first in range(0, len(names), SHARDS_PER_BATCH):
            part = slice(first, first + SHARDS_PER_BATCH)
            ends = [(block.start, block.stop) for block in all_blocks[part]]
            batch = self._add(
                "simulate",
                "_study.batch",
                order | {"blocks": ends},
                ["receipt.json"],
                title=f"{title}, runs {ends[0][0]} to {ends[-1][1] - 1}",
            )
            self._shards[batch] = names[part]
        return names

    def _plan_diagram(self, name: str) -> Job:
        return self._add("diagram", DIAGRAMS[name], {"stem": name}, [f"{name}.png", f"{name}.pdf"])

    def _plan_regret_figure(self, study: str) -> Job:
        stem = re.sub(r"[^A-Za-z0-9]+", "-", study)
        arguments, outputs = {"study": study, "stem": stem}, [f"{stem}.png", f"{stem}.pdf"]
        return self._add_reader("regret_figure", "_report.regret_figure", arguments, outputs)

    def _plan_notebooks(self, folder: Path) -> Iterator[tuple[str, Job]]:
        pngs = self._pngs()
        if paper := {name: pngs[name] for name in PAPER_STUDIES if name in pngs}:
            parameters = {
                "results": self.tables.folder,
                "skeleton": pngs["figure2"],
                "figures": paper,
            }
            inputs = [*self.tables.outputs, pngs["figure2"], *paper.values()]
            yield self._plan_notebook(folder / "replication.ipynb", parameters, inputs)
        diagram = pngs["figure1"]
        yield self._plan_notebook(folder / "bounds.ipynb", {"diagram": diagram}, [diagram])

    def _plan_notebook(
        self, source: Path, parameters: dict[str, Any], inputs: list[str]
    ) -> tuple[str, Job]:
        return source.stem, self._add(
            "notebook",
            "_report.notebook",
            {"source": str(source), "parameters": parameters},
            [f"{source.stem}.html", f"{source.stem}.ipynb"],
            inputs=inputs,
            also_depends_on=[
                file_digest(source),
                _package_digest("**/*.py"),
                _package_digest(PAGES),
            ],
        )

    def _pngs(self) -> dict[str, str]:
        return {name: job.outputs[0] for name, job in self.figures.items()}

    def _copies(self) -> Iterator[tuple[str, str]]:
        *tables, manifest_path = self.tables.outputs
        for name, job in self.figures.items():
            yield from ((f"figures/{name}{Path(path).suffix}", path) for path in job.outputs)
        for path in tables + self.bound_table.outputs:
            yield f"results/tables/{Path(path).name}", path
            if Path(path).stem == "lower_bounds":
                yield f"figures/{Path(path).name}", path
        for name, job in self.notebooks.items():
            yield f"results/report/{name}.html", job.outputs[0]
            yield f"results/notebooks/{name}.ipynb", job.outputs[1]
        yield "results/report/index.html", self.index.outputs[0]
        yield f"results/{manifest.FILE_NAME}", manifest_path


def _package_digest(pattern: str) -> list[str]:
    return [file_digest(path) for path in sorted(PACKAGE.glob(pattern))]
