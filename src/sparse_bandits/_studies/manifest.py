"""The manifest: which shards make up each study. Results are opened through it alone."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from platform import python_version
from typing import Any, Self

from pydantic import BaseModel, ValidationError

from sparse_bandits._common.checks import first_fault
from sparse_bandits._common.digests import PACKAGE, digest, file_digest, module_digest, version_of
from sparse_bandits._engine.outcomes import Runs
from sparse_bandits._studies.shards import averaged, joined, read_runs
from sparse_bandits._theory.problem import Problem, with_noise_of

FORMAT = 1
FILE_NAME = "manifest.json"
TABLES = ("regret", "regret_by_phase", "differences", "slopes", "lower_bounds", "items")
ITEM_COLUMNS = ("arm", "item", "mean", "allocation")

PACKAGES = (
    *("numba", "llvmlite", "numpy", "scipy", "pandas", "matplotlib"),
    *("jinja2", "latex2mathml", "nbconvert", "papermill", "snakemake"),
)


class Draw(BaseModel):
    means: list[float]
    noise: int


class StoredProblem(BaseModel):
    """A problem or, if it has `draws`, a pool of them. That has no means or noise of its own."""

    means: list[float]
    sigma: float | list[float]
    threshold: float | None
    family: str = "gaussian"
    df: float | None = None
    noise: int = 0
    draws: list[Draw] = []
    names: tuple[str, ...] | None = None
    gap: float | None
    seed: int
    batch: int = 1
    shards: dict[str, list[str]]  # by policy label, in the order of their draws, then of their runs
    oracles: list[str] = []  # the labels of policies that are told the good arms

    def problem(self) -> Problem:
        rewards = self.sigma, self.threshold, self.family
        return with_noise_of(
            Problem(self.means, *rewards, names=self.names, df=self.df), self.noise
        )

    def member(self, draw: int) -> Self:
        """One problem of a pool. Any other problem is its own only member."""
        if not self.draws:
            return self
        each = {policy: len(names) // len(self.draws) for policy, names in self.shards.items()}
        shards = {who: self.shards[who][draw * n : (draw + 1) * n] for who, n in each.items()}
        return self.model_copy(update=dict(self.draws[draw]) | {"draws": [], "shards": shards})

    def members(self) -> Iterator[Self]:
        return map(self.member, range(len(self.draws) or 1))

    def runs(self, policy: str, store: Path) -> Runs:
        """The independent units of every estimate: a pool's are its problems, not their runs."""
        each = (read_runs(store, member.shards[policy]) for member in self.members())
        return joined(list(map(averaged, each))) if self.draws else next(each)


class Output(BaseModel):
    """Where a published file comes from. Its shards are those of its studies."""

    sha256: str
    studies: list[str]
    seeds: list[int]
    made_by: str  # a rule
    code: (
        str  # the digest of that rule's script, of all that it imports, and of libraries' versions
    )


class Manifest(BaseModel):
    """Any field after `studies` may be absent from a stored manifest."""

    format: int = FORMAT
    studies: dict[str, dict[str, StoredProblem]]  # by study name, then by problem label
    audit: dict[str, str] = {}  # each question's study
    ranked: list[str] = []  # the studies of the leaderboard
    checksums: dict[str, str] = {}  # of each shard, when the tables were made
    outputs: dict[str, Output] = {}  # by path from the folder in which the workflow ran
    source: str | None = None  # the digest of the whole package
    packages: dict[str, str] = {}  # versions

    def add_output(self, path: str, studies: list[str], stamp: dict[str, str]) -> None:
        seeds = {problem.seed for study in studies for problem in self.studies[study].values()}
        self.outputs[path] = Output(studies=studies, seeds=sorted(seeds), **stamp)

    @property
    def has_names(self) -> bool:
        return any(stored.names for study in self.studies.values() for stored in study.values())

    def shards(self, studies: Iterable[str]) -> list[str]:
        problems = (stored for study in studies for stored in self.studies[study].values())
        cells = (names for stored in problems for names in stored.shards.values())
        return list(dict.fromkeys(chain.from_iterable(cells)))


def read_manifest(path: Path) -> Manifest:
    try:
        content: Any = json.loads(path.read_bytes())
        if isinstance(content, dict) and content.get("format") != FORMAT:
            raise ValueError(f"format {content.get('format')} needs a later release")
        return Manifest.model_validate(content)
    except ValueError as error:
        reason = first_fault(error) if isinstance(error, ValidationError) else error
        raise ValueError(f"cannot open {path}: {reason}") from None


def read_manifests(paths: Iterable[Path]) -> Manifest:
    """Those of several studies, as one."""
    joined = Manifest(studies={})
    for manifest in map(read_manifest, paths):
        joined.studies |= manifest.studies
        joined.checksums |= manifest.checksums
    return joined


def source_digest() -> str:
    """Of the installed package, but for its comments."""
    modules = {path.relative_to(PACKAGE).as_posix(): path for path in PACKAGE.rglob("*.py")}
    code = {name: module_digest(path) for name, path in modules.items() if "_project/" not in name}
    article = {path.name: file_digest(path) for path in PACKAGE.glob("_paper/article/text/*.*")}
    return digest(code, templates_digest(), article)


def templates_digest() -> str:
    return digest(
        {path.name: file_digest(path) for path in PACKAGE.glob("_report/templates/*.html")}
    )


def versions() -> dict[str, str]:
    return {"python": python_version()} | {name: version_of(name) for name in PACKAGES}
