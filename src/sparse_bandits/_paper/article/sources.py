"""The files that the article is made from. Planning imports this, so it imports little."""

from collections.abc import Container
from pathlib import Path

from sparse_bandits._common.digests import digest, file_digest, version_of

TEXT = Path(__file__).with_name("text")

SYNTHETIC, REAL = "catalogue", ("hall-of-fame", "goodbooks")
CATALOGUE_STUDIES = (SYNTHETIC, *REAL)
FIGURES = ("figure1", "figure2", "figure3", "figure4", "goodbooks")
SUMMARIES = ("claims", "outcome", "lower_bounds", "standings", "ablation")
EVIDENCE = (
    "catalogue_ratios",
    "crossovers",
    "faint_regrets",
    "leader_slopes",
    "long_ratios",
    "long_slopes",
    "term_exponents",
    "worst_exponents",
    "wrong_s",
)
OF_REAL = ("items", "regret_by_phase")


def table_paths(summaries: str, measured: Container[str] = EVIDENCE) -> list[str]:
    """`measured` names the evidence that the run has. Tables of one name are read as one."""
    return [
        *(f"{summaries}/{name}.csv" for name in SUMMARIES),
        *(f"{summaries}/evidence/{name}.csv" for name in EVIDENCE if name in measured),
        *(f"results/studies/{study}/tables/{name}.csv" for study in REAL for name in OF_REAL),
    ]


def text_files() -> list[Path]:
    return sorted(path for path in TEXT.iterdir() if path.suffix in (".typ", ".yml"))


def text_digest() -> str:
    return digest({path.name: file_digest(path) for path in text_files()}, version_of("typst"))
