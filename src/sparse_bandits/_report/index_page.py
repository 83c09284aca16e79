"""The job that writes the report's front page."""

from base64 import b64encode
from pathlib import Path
from typing import Any

from sparse_bandits._report import summaries
from sparse_bandits._report.pages import write_page
from sparse_bandits._study.results import Results, load


def main(out: Path, results: str, figures: dict[str, str], notebooks: list[str]) -> None:
    loaded = load(results)
    write_page(
        out / "index.html",
        "index.html",
        images={name: b64encode(Path(png).read_bytes()).decode() for name, png in figures.items()},
        studies=[_study(loaded, name) for name in loaded.lower_bounds.study.unique()],
        bounds=summaries.bounds_summary(loaded),
        bounds_note=summaries.BOUNDS_NOTE,
        notebooks=notebooks,
    )


def _study(results: Results, name: str) -> dict[str, Any]:
    differences = results.differences[results.differences.study == name]
    return {
        "name": name,
        "regret": summaries.regret_summary(results.regret[results.regret.study == name]),
        "ranking": None if differences.empty else summaries.ranking_summary(differences),
    }
