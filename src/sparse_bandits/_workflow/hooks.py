"""What the Snakefile needs besides its rules: when a file is out of date, and how a run starts."""

import ast
import atexit
import json
import os
import re
import shlex
import sys
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from threading import Thread, main_thread
from typing import Any

from snakemake import io, pathvars

from sparse_bandits._common.digests import code_digest, digest, imported_by, text_digest
from sparse_bandits._workflow.cached import Cached, Progress
from sparse_bandits._workflow.folder import lock, remove_partial_files
from sparse_bandits._workflow.job import STAMPS, one_message, unstamped
from sparse_bandits._workflow.plan import RULE_GRAPH, Plan
from sparse_bandits._workflow.processes import LAUNCHER, OWNER, exit_with

HERE = Path()
MARKUP = re.compile("[{<]")
LIBRARIES = (
    "jinja2",
    "latex2mathml",
    "matplotlib",
    "nbconvert",
    "numpy",
    "pandas",
    "papermill",
    "scipy",
)
# The frame of a job changes none of its outputs.
FRAME = "sparse_bandits._workflow.job"


class Session:
    """One reading of the Snakefile. Until `start` it writes nothing."""

    def __init__(self, workflow: Any, config: dict[str, Any], say: Callable[[str], None]) -> None:
        exit_with(LAUNCHER)
        os.environ[OWNER] = str(os.getpid())
        # Snakemake puts this path in a script's command unquoted.
        if Path(sys.executable).exists():
            sys.executable = shlex.quote(sys.executable)
        self._workflow, self._say = workflow, say
        self._cached: dict[str, Cached] = {}
        with one_message(ValueError):
            self.plan = Plan(config, Path(workflow.basedir), HERE)
        if any(map(MARKUP.search, self.plan.studies)):
            _take_names_literally()
        if workflow.is_main_process and self.plan.summaries != "figures":
            moved = (
                "figures and summary tables" if self.plan.figures != "figures" else "summary tables"
            )
            say(f"This is not the whole config, so its {moved} go to {self.plan.summaries}.")

    def note_study(self, study: str) -> None:
        """Says what is cached of a study in the DAG, and forces each job that lacks a shard."""
        # On a cluster each job reads the Snakefile again, and has only to do as it is told.
        if self._workflow.is_main_process and study not in self._cached:
            self._cached[study] = cached = Cached(self.plan.grid(study), HERE)
            self._say("\n".join(cached.summary()))
            self._force(map(str, cached.due))

    def remake_unstamped_files(self) -> None:
        """Call it after the last rule. Only an input function runs while the DAG is being built."""

        @cache
        def force_once() -> list[str]:
            stamped = (path.relative_to(STAMPS) for path in STAMPS.rglob("*") if path.is_file())
            kept = (path for path in Path("results/studies").rglob("*") if path.is_file())
            others = map(str, (*stamped, *kept))
            self._force(
                unstamped({*self.plan.published, "results/manifest.json", RULE_GRAPH, *others})
            )
            return []

        if self._workflow.is_main_process:
            for rule in self._workflow.rules:
                rule.set_input(lambda wildcards: force_once())

    def is_forced(self, path: str) -> bool:
        return path in self._workflow.dag.forcefiles

    def _force(self, paths: Iterable[str]) -> None:
        """As --forcerun does, but without making them targets."""
        self._workflow.dag.forcefiles.update(paths)

    def share_of_cores(self, wildcards: object) -> int:
        """Jobs take a core each, unless they are too few to keep the cores busy."""
        busy = sum(runs > 0 for cached in self._cached.values() for runs in cached.due.values())
        return max(1, int(self._workflow.resource_settings.cores or 1) // max(busy, 1))

    def start(self) -> None:
        with one_message(ValueError):
            # Snakemake's own lock lets two runs in if their jobs differ, and outlives a killed one.
            atexit.register(lock(HERE).release)
            remove_partial_files(HERE)
            # A failed job keeps its earlier output, and Snakemake forgets why it had to run.
            for job in self._workflow.dag.needrun_jobs():
                for output in job.output:
                    (STAMPS / output).unlink(missing_ok=True)
        progress = Progress(self._cached.values())
        Thread(target=progress.show, args=(main_thread().is_alive, False)).start()


def _take_names_literally() -> None:
    """Snakemake reads {a} and <b> in a path as variables, and has no way to escape them."""

    def fill(pattern: str, wildcards: dict[str, str]) -> str:
        return re.sub(io.WILDCARD_REGEX, lambda at: wildcards.get(at["name"], at[0]), pattern)

    io.apply_wildcards = fill
    pathvars.Pathvars.apply = lambda _, path: path


@cache
def digest_of_code(*files: Path, modules: tuple[str, ...] = ()) -> str:
    """Changes with these scripts or notebooks, all of ours that they import, and the libraries."""
    texts, imported = [], set(modules)
    for file in files:
        text = code = file.read_text("utf-8")
        if file.suffix == ".ipynb":
            cells = (cell for cell in json.loads(text)["cells"] if cell["cell_type"] == "code")
            lines = "\n".join("".join(cell["source"]) for cell in cells).splitlines()
            code = "\n".join(line for line in lines if not line.lstrip().startswith(("%", "!")))
        texts.append(text if file.suffix == ".ipynb" else text_digest(text))
        imported.update(imported_by(ast.parse(code, file), ""))
    return digest(texts, code_digest(tuple(sorted(imported - {FRAME})), LIBRARIES))


def one_of(names: Iterable[str]) -> str:
    """A wildcard constraint. Snakemake would misread a brace or a comma in one."""
    escaped = (re.sub(r"[^\w-]", lambda sign: f"\\U{ord(sign[0]):08x}", name) for name in names)
    return "|".join(escaped) or "(?!)"
