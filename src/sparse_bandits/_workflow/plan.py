"""Every job of a run, and where its outputs are published."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sparse_bandits._digests import PACKAGE, file_digest
from sparse_bandits._study.manifest import FILE_NAME as MANIFEST
from sparse_bandits._workflow.batches import STORE, Batches
from sparse_bandits._workflow.config import DIAGRAMS, read_studies
from sparse_bandits._workflow.jobs import Job

TABLES = ("regret", "regret_by_phase", "differences", "slopes", "lower_bounds")
PAPER_STUDIES = ("figure3", "figure4")
TEMPLATES = "_report/templates/*.html"


class Plan:
    """Raises ValueError for a bad config or study. Making a plan writes nothing."""

    def __init__(self, config: dict[str, Any], root: Path) -> None:
        studies = read_studies(config, root / "config/studies")
        self.batches = Batches(studies)
        tables = _tables(self.batches)
        bound_table = _bound_table(tables)
        figures = {name: _diagram(name) for name in DIAGRAMS}
        figures |= {study.name: _regret_figure(study.name, tables) for study in studies}
        pngs = {name: job.outputs[0] for name, job in figures.items()}
        notebooks = dict(_notebooks(root / "notebooks", tables, pngs))
        index = _index_page(tables, pngs, list(notebooks))

        jobs = [*self.batches.jobs, tables, bound_table, index]
        jobs += [*figures.values(), *notebooks.values()]
        self.publish = Job(
            "all",
            "_report.publish",
            {"copies": dict(_copies(tables, bound_table, figures, notebooks, index))},
            outputs=[],
            # Everything is asked for by name: Snakemake would not remake a missing intermediate.
            inputs=[path for job in jobs for path in job.outputs],
        )
        self._jobs = {job.key: job for job in (*jobs, self.publish)}

    def inputs(self, wildcards: Any) -> list[str]:
        return self._jobs[wildcards.key].inputs

    def title(self, wildcards: Any) -> str:
        return self._jobs[wildcards.key].title

    def write_orders(self) -> None:
        for job in self._jobs.values():
            job.write_order()


def _tables(batches: Batches) -> Job:
    return Job(
        "tabulate",
        "_study.tables",
        {"store": STORE, "manifest": batches.manifest.model_dump()},
        outputs=[*(f"tables/{name}.csv" for name in TABLES), MANIFEST],
        inputs=batches.receipts(list(batches.manifest.studies)),
    )


def _bound_table(tables: Job) -> Job:
    return Job(
        "bound_table",
        "_report.bound_table",
        {"results": tables.folder},
        outputs=["lower_bounds.md", "lower_bounds.tex"],
        inputs=tables.outputs,
    )


def _diagram(name: str) -> Job:
    return Job("diagram", DIAGRAMS[name], {"stem": name}, outputs=[f"{name}.png", f"{name}.pdf"])


def _regret_figure(study: str, tables: Job) -> Job:
    stem = re.sub(r"[^A-Za-z0-9]+", "-", study)
    return Job(
        "regret_figure",
        "_report.regret_figure",
        {"results": tables.folder, "study": study, "stem": stem},
        outputs=[f"{stem}.png", f"{stem}.pdf"],
        inputs=tables.outputs,
    )


def _notebooks(folder: Path, tables: Job, pngs: dict[str, str]) -> Iterator[tuple[str, Job]]:
    def notebook(name: str, inputs: list[str], **parameters: Any) -> tuple[str, Job]:
        source = folder / f"{name}.ipynb"
        return name, Job(
            "notebook",
            "_report.notebook",
            {"source": str(source), "parameters": parameters},
            outputs=[f"{name}.html", f"{name}.ipynb"],
            inputs=inputs,
            # A notebook may import any part of the package.
            also_depends_on=[file_digest(source), _digests("**/*.py"), _digests(TEMPLATES)],
        )

    diagram, skeleton = pngs["figure1"], pngs["figure2"]
    if paper := {name: pngs[name] for name in PAPER_STUDIES if name in pngs}:
        shown = [*tables.outputs, skeleton, *paper.values()]
        yield notebook(
            "replication", shown, results=tables.folder, skeleton=skeleton, figures=paper
        )
    yield notebook("bounds", [diagram], diagram=diagram)


def _index_page(tables: Job, pngs: dict[str, str], notebooks: list[str]) -> Job:
    return Job(
        "index_page",
        "_report.index_page",
        {"results": tables.folder, "figures": pngs, "notebooks": notebooks},
        outputs=["index.html"],
        inputs=[*tables.outputs, *pngs.values()],
        also_depends_on=_digests(TEMPLATES),
    )


def _copies(
    tables: Job, bound_table: Job, figures: dict[str, Job], notebooks: dict[str, Job], index: Job
) -> Iterator[tuple[str, str]]:
    """Pairs of a stable name and the built file that it copies."""
    *csv_files, manifest = tables.outputs
    for name, job in figures.items():
        yield from ((f"figures/{name}{Path(path).suffix}", path) for path in job.outputs)
    for path in csv_files + bound_table.outputs:
        yield f"results/tables/{Path(path).name}", path
        if Path(path).stem == "lower_bounds":
            yield f"figures/{Path(path).name}", path
    for name, job in notebooks.items():
        yield f"results/report/{name}.html", job.outputs[0]
        yield f"results/notebooks/{name}.ipynb", job.outputs[1]
    yield "results/report/index.html", index.outputs[0]
    yield f"results/{MANIFEST}", manifest


def _digests(pattern: str) -> list[str]:
    return [file_digest(path) for path in sorted(PACKAGE.glob(pattern))]
