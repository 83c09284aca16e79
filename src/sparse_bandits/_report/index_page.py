"""The job that writes the report's front page."""

from base64 import b64encode
from pathlib import Path
from typing import Any

from sparse_bandits._report import summaries
from sparse_bandits._report.audit.captions import CAPTIONS
from sparse_bandits._report.claims_table import tally
from sparse_bandits._report.pages import write_page
from sparse_bandits._study.csv_tables import read_table
from sparse_bandits._study.results import Results, load


def main(
    out: Path,
    results: str,
    figures: dict[str, str],
    notebooks: list[str],
    listed: list[str],
    audit: dict[str, str],
    claims: str | None,
) -> None:
    loaded = load(results)
    plain = [name for name in loaded.lower_bounds.study.unique() if name not in audit.values()]
    write_page(
        out / "index.html",
        "index.html",
        images={name: b64encode(Path(png).read_bytes()).decode() for name, png in figures.items()},
        studies=[_study(loaded, name) for name in plain],
        bounds=summaries.bounds_summary(loaded, listed),
        bounds_note=summaries.BOUNDS_NOTE,
        notebooks=notebooks,
        outcome=tally(read_table(Path(claims))) if claims else None,
        captions={study: CAPTIONS[role] for role, study in audit.items()},
    )


def _study(results: Results, name: str) -> dict[str, Any]:
    differences = results.differences[results.differences.study == name]
    return {
        "name": name,
        "regret": summaries.regret_summary(results.regret[results.regret.study == name]),
        "ranking": None if differences.empty else summaries.ranking_summary(differences),
    }
