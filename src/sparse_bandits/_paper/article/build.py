"""From a run's tables and figures to the PDF."""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import typst

from sparse_bandits._paper.article import audit, rankings
from sparse_bandits._paper.article.examples import examples
from sparse_bandits._paper.article.sources import text_files
from sparse_bandits._paper.article.words import Facts, Tables
from sparse_bandits._studies.csv_tables import read_tables


def read(paths: Iterable[str]) -> Tables:
    files = [Path(path) for path in paths]
    names = {file.stem for file in files}
    return {name: read_tables(file for file in files if file.stem == name) for name in names}


def gather(tables: Tables, quick: bool = False) -> Facts:
    """All that the article says of results, as text. Typst computes and rounds nothing."""
    return {
        "quick": quick,
        "outcome": audit.outcome(tables),
        "claims": audit.claims(tables),
        "panels": audit.panels(tables),
        "scaling": audit.scaling(tables),
        "examples": examples(),
        "faint-arm": audit.faint_arm(tables),
        "findings": audit.findings(tables),
        "real": rankings.real_catalogues(tables),
        "board": rankings.leaderboard(tables),
    }


@contextmanager
def compiler(facts: Facts, figures: Iterable[str]) -> Iterator[typst.Compiler]:
    """Typst reads under one root, so its files are gathered in a folder of their own."""
    with TemporaryDirectory() as name:
        root = Path(name)
        for path in (*text_files(), *map(Path, figures)):
            shutil.copyfile(path, root / path.name)
        (root / "facts.json").write_text(json.dumps(facts, allow_nan=False), "utf-8")
        yield typst.Compiler(root / "article.typ", root=root, ignore_system_fonts=True)


def article(tables: Iterable[str], figures: Iterable[str], quick: bool) -> bytes:
    """A `quick` run has overridden its studies' runs or horizons, and the article says so."""
    with compiler(gather(read(tables), quick), figures) as typesetter:
        pdf = typesetter.compile(format="pdf")
    assert isinstance(pdf, bytes)
    return pdf
