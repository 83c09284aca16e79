"""The manifest: which shards make up each study. Results are opened through it alone."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from sparse_bandits._checks import first_fault
from sparse_bandits._problem import Problem

FORMAT = 1
FILE_NAME = "manifest.json"


class StoredProblem(BaseModel):
    means: list[float]
    sigma: float
    threshold: float
    gap: float | None
    seed: int
    shards: dict[str, list[str]]  # by policy label, in the order of their runs

    def problem(self) -> Problem:
        return Problem(self.means, self.sigma, self.threshold)


class Manifest(BaseModel):
    format: int = FORMAT
    studies: dict[str, dict[str, StoredProblem]]  # by study name, then by problem label


def read_manifest(path: Path) -> Manifest:
    try:
        content: Any = json.loads(path.read_bytes())
        if isinstance(content, dict) and content.get("format") != FORMAT:
            raise ValueError(f"format {content.get('format')} needs a later release")
        return Manifest.model_validate(content)
    except ValueError as error:
        reason = first_fault(error) if isinstance(error, ValidationError) else error
        raise ValueError(f"cannot open {path}: {reason}") from None
