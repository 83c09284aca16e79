"""Reads Snakemake's config: which studies run."""

from pathlib import Path
from typing import Any

from pydantic import ValidationError

from sparse_bandits._checks import first_fault, unknown
from sparse_bandits._model import Model
from sparse_bandits._study.grid import Study, read_study
from sparse_bandits._study.spec import Axis

DIAGRAMS = {"figure1": "_report.changes_of_measure", "figure2": "_report.skeleton"}
SUFFIXES = (".yaml", ".yml")


class Config(Model):
    studies: Axis[str]


def read_studies(config: dict[str, Any], folder: Path) -> list[Study]:
    """An entry is the path of a study file, or the stem of one in `folder`."""
    try:
        entries = Config.model_validate(config).studies
    except ValidationError as error:
        raise ValueError(f"config: {first_fault(error)}") from None
    known = {path.stem: path for suffix in SUFFIXES for path in folder.glob(f"*{suffix}")}
    paths: dict[str, Path] = {}
    for entry in entries:
        path = Path(entry) if entry.lower().endswith(SUFFIXES) else known.get(entry)
        if path is None:
            raise ValueError(f"config: studies: {unknown('study', entry, known)}")
        # The stem names the study's figure, and some file systems ignore case.
        stem = path.stem.lower()
        if stem in DIAGRAMS:
            raise ValueError(f"{path}: the name {stem} is reserved for the paper's diagram")
        if paths.setdefault(stem, path).resolve() != path.resolve():
            raise ValueError(f"{paths[stem]} and {path} are two studies of the same name")
    return [read_study(path) for path in paths.values()]
