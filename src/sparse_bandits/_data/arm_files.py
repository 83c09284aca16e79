"""Read the arms of a problem from a file of means, a file of counts or a has_names catalogue.

In each function, `columns` maps a role, such as "mean", to the heading of the column that has it.
A role that is not listed is its own heading.
"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from sparse_bandits._common.checks import faults_in, positive_number, unknown
from sparse_bandits._common.typed import typed_count, typed_number
from sparse_bandits._data.catalogues import RECIPES, catalogue_csv
from sparse_bandits._data.sheet import Sheet, parse_sheet, read_sheet
from sparse_bandits._data.summary_rows import refuse_summary_row
from sparse_bandits._theory.arms import Arms, rates

ITEM, SIGMA = "item", "sigma"


def read_means(path: Path, columns: Mapping[str, str]) -> Arms:
    with faults_in(f"means_file {path}"):
        sheet = read_sheet(path)
        # A column `sigma` could be the mean's standard error, so it is read only on request.
        roles = ["mean", SIGMA] if SIGMA in columns else ["mean"]
        item, (mean, *noise) = _column_indices(sheet, columns, *roles)
        means = sheet.numbers(mean, typed_number, "the mean")
        others = (k for k in range(len(sheet.header)) if k not in (mean, *noise))
        refuse_summary_row(sheet, np.c_[means], next(others, None) if item is None else item)
        names = [] if item is None else [row[item] for row in sheet.rows]
        sigmas = sheet.numbers(noise[0], _typed_sigma, SIGMA) if noise else None
        return Arms(means, names if any(names) else None, sigmas)


def _typed_sigma(text: str, name: str) -> float:
    return positive_number(name, typed_number(text, name))


def read_counts(path: Path, columns: Mapping[str, str]) -> Arms:
    with faults_in(f"counts_file {path}"):
        return _counted_arms(read_sheet(path), columns)


def read_catalogue(name: str, folder: Path, columns: Mapping[str, str]) -> Arms:
    """Read the file of counts with this name in `folder` or, if none, the has_names catalogue."""
    path = folder / name
    if path.is_file() or name.removesuffix(".csv") not in RECIPES:
        return read_counts(path, columns)
    if name not in RECIPES:
        raise ValueError(f"there is no file {path}; the catalogue is named {path.stem}")
    with faults_in(f"counts_file {name}"):
        return _counted_arms(parse_sheet(catalogue_csv(name)), columns)


def _counted_arms(sheet: Sheet, columns: Mapping[str, str]) -> Arms:
    item, indices = _column_indices(sheet, columns, "successes", "trials")
    if item is None and sum(map(bool, sheet.header)) > len(indices):
        item = sheet.column(ITEM, ITEM)  # otherwise rows of one item would become several arms
    successes, trials = (sheet.numbers(k, typed_count, sheet.header[k]) for k in indices)
    refuse_summary_row(sheet, np.c_[successes, trials], item)
    names = None if item is None else [row[item] for row in sheet.rows]
    for line, name in zip(sheet.lines, names or (), strict=False):
        sheet.require_decoded(line, name)  # bad decoding could make two names equal
    return rates(successes, trials, names, lambda row: f"line {sheet.lines[row]}")


def _column_indices(
    sheet: Sheet, columns: Mapping[str, str], *roles: str
) -> tuple[int | None, list[int]]:
    """Return the index of the column of item names, if there is one, and that of each role."""
    for role in columns.keys() - {ITEM, *roles}:
        raise ValueError(f"columns: {unknown('key', role, [ITEM, *roles])}")
    indices = [sheet.column(columns.get(role, role), role) for role in roles]
    has_names = ITEM in columns or len(sheet.find_columns(ITEM)) == 1
    item = sheet.column(columns.get(ITEM, ITEM), ITEM) if has_names else None
    if len({item, *indices}) <= len(indices):
        raise ValueError("columns: one column is given two roles")
    sheet.require_even_rows()
    return item, indices
