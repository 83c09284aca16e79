"""This module locates the files that a report shows, and links to them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from posixpath import relpath
from urllib.parse import quote

import pandas as pd

from sparse_bandits._studies.csv_tables import read_table
from sparse_bandits._studies.results import Results

FOLDER = "results/report"


@dataclass(frozen=True)
class Site:
    """The files of one run. Paths are relative to `folder`, in which the workflow ran."""

    folder: Path
    files: list[str]  # planned for this run, so an earlier run's leftovers are ignored
    figures: dict[str, str]  # the path of each figure's PNG, by name

    @cached_property
    def tables(self) -> dict[str, str]:
        """Return the path of each CSV table, by name."""
        paths = (PurePosixPath(file) for file in self.files if file.startswith("results/tables/"))
        return {path.stem: str(path) for path in paths if path.suffix == ".csv"}

    def table(self, name: str) -> pd.DataFrame:
        return read_table(self.folder / self.tables[name])

    def results(self, *studies: str) -> Results:
        return Results(self.folder / "results", studies)

    def link(self, file: str) -> str:
        """Return the URL of a file, relative to the pages."""
        return quote(relpath(file, FOLDER))

    def table_links(self, names: list[str]) -> dict[str, str]:
        """Return links to those of the named tables that the run has, by file name."""
        return {
            f"{name}.csv": self.link(self.tables[name]) for name in names if name in self.tables
        }

    def figure_links(self, name: str) -> dict[str, str]:
        """Return links to a figure's files, by format."""
        png = self.figures[name]
        files = {"PDF": str(PurePosixPath(png).with_suffix(".pdf")), "PNG": png}
        files |= {"CSV": f"{FOLDER}/{name}.csv", "LaTeX table": f"{FOLDER}/{name}.tex"}
        return {form: self.link(file) for form, file in files.items() if file in self.files}


def anchor(kind: str, name: str) -> str:
    """Return a valid HTML id for any name. Different names get different ids."""
    return f"{kind}-{quote(name, safe='').replace('_', '%5F').replace('%', '_')}"
