"""Detect a row of totals or averages that a spreadsheet has left among the arms.

A keyword alone is not enough, because an item may be called "sum". Nor is a value alone, because
0.1, 0.2 and 0.3 may be three arms.
"""

import re
from collections import Counter

import numpy as np

from sparse_bandits._data.sheet import Sheet
from sparse_bandits._families.family import Floats

SUMMARY = re.compile(
    r"\W*+(?P<qualifier>grand|sub|weighted|overall)?\W*+"
    r"((?P<sum>sum)|(?P<total>total[se]?|gesamt\w*|summe|somme|suma)"
    r"|overall|all|average|avg|mean|median|mittelwert|durchschnitt|moyenne|promedio)"
    r"[\s:.*]*+(\(.*\))?",
    re.IGNORECASE,
)
ROUNDING = 2e-3  # a relative tolerance, as a spreadsheet saves only the digits that it shows


def refuse_summary_row(sheet: Sheet, values: Floats, label: int | None) -> None:
    """Raise if a row looks like a summary of the others.

    `values` holds each row's mean or its two counts. `label` is the column that names the rows.
    """
    row = _by_keyword(sheet.rows, values)
    if row is None:
        row = _unlabelled_sum(values) if label is None else _by_value(sheet.rows, values, label)
    if row is not None:
        raise ValueError(
            f"line {sheet.lines[row]} looks like a total or an average of the other rows; "
            "remove it or, if it is an arm, give it a name of its own in a column `item`"
        )


def _by_keyword(rows: list[list[str]], values: Floats) -> int | None:
    searches = ((k, SUMMARY.fullmatch(cell)) for k, row in enumerate(rows) for cell in row)
    keywords = [(k, match) for k, match in searches if match]
    uses, total, start = Counter(match[0] for _, match in keywords), values.sum(axis=0), 0
    for k, match in keywords if len(rows) > 1 else []:
        if uses[match[0]] > 1 and not any(match.group("qualifier", "sum", "total")):
            continue  # a category, as in a column of audiences or of grades
        groups = [(total - values[k], len(rows) - 1), (values[start:k].sum(axis=0), k - start)]
        fits = any(_summarises(values[k], *group, averages=not match["sum"]) for group in groups)
        # An overall rate is weighted, so we cannot predict its value, only its position.
        at_end = k == len(rows) - 1 or (k == 0 and _first_could_be_summary(values))
        if match["qualifier"] or fits or (at_end and not match["sum"]):
            return k
        start = k + 1
    return None


def _first_could_be_summary(values: Floats) -> bool:
    """Return whether the first row's mean lies between the others, or it has the most trials."""
    first, others = values[0, -1], values[1:, -1]
    return bool(
        others.min() < first < others.max() if values.shape[1] == 1 else first > others.max()
    )


def _unlabelled_sum(values: Floats) -> int | None:
    """Return the index of the last row if it is the sum of the rows above it."""
    above = values[:-1]
    suspect = values.shape[1] > 1 or not _adds_up_by_chance(values[:, 0])
    return len(above) if suspect and _summarises(values[-1], above.sum(0), len(above)) else None


def _by_value(rows: list[list[str]], values: Floats, label: int) -> int | None:
    last, total = len(values) - 1, values.sum(axis=0)
    blanks = [k for k, row in enumerate(rows) if not row[label]]
    if blanks == [last] and label == 0 and last > 1:
        return last
    # A column that is mostly empty holds notes, and not names.
    for k in blanks if len(blanks) <= len(rows) / 2 else []:
        if k in (0, last - 1, last):
            others = values[:k] if k else values[1:]
            if _summarises(values[k], others.sum(axis=0), len(others), averages=True):
                return k
    # It is no accident if both counts of a row are the sums of three or more other rows.
    exact = (k for k in (last, 0) if np.array_equal(2 * values[k], total))
    return next(exact, None) if values.shape[1] > 1 and last > 2 else None


def _summarises(value: Floats, total: Floats, rows: int, averages: bool = False) -> bool:
    targets = [total, total / max(rows, 1)] if averages else [total]
    return rows > 1 and any(np.allclose(value, target, ROUNDING, 0) for target in targets)


def _adds_up_by_chance(means: Floats) -> bool:
    """Return whether the last mean is 0, repeats another, or ends a series like 0.1, 0.2, 0.3."""
    rising = np.count_nonzero(means) == 3 and (np.diff(means) >= 0).all()
    return bool(means[-1] == 0 or means[-1] in means[:-1] or rising)
