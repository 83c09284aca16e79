"""Finds a total or an average that a spreadsheet has left among the arms.

A word alone does not tell, as an item may be called "sum". Nor does a value alone, as 0.1, 0.2 and
0.3 are three arms.
"""

import re
from collections import Counter

import numpy as np

from sparse_bandits._data.sheet import Sheet
from sparse_bandits._families.family import Floats

SUMMARY = re.compile(
    r"\W*+(?P<surely>grand|sub|weighted|overall)?\W*+"
    r"((?P<sum>sum)|(?P<total>total[se]?|gesamt\w*|summe|somme|suma)"
    r"|overall|all|average|avg|mean|median|mittelwert|durchschnitt|moyenne|promedio)"
    r"[\s:.*]*+(\(.*\))?",
    re.IGNORECASE,
)
ROUNDING = 2e-3  # relative: a spreadsheet saves the digits that it shows


def refuse_summary_row(sheet: Sheet, values: Floats, label: int | None) -> None:
    """`values` has a row's mean, or its two counts. `label` is the column that names the rows."""
    row = _worded(sheet.rows, values)
    if row is None:
        row = _bare(values) if label is None else _unworded(sheet.rows, values, label)
    if row is not None:
        raise ValueError(
            f"line {sheet.lines[row]} looks like a total or an average of the other rows; "
            "remove it or, if it is an arm, give it a name of its own in a column `item`"
        )


def _worded(rows: list[list[str]], values: Floats) -> int | None:
    found = ((k, SUMMARY.fullmatch(cell)) for k, row in enumerate(rows) for cell in row)
    words = [(k, said) for k, said in found if said]
    uses, total, start = Counter(said[0] for _, said in words), values.sum(axis=0), 0
    for k, said in words if len(rows) > 1 else []:
        if uses[said[0]] > 1 and not any(said.group("surely", "sum", "total")):
            continue  # a category, as in a column of audiences or of grades
        groups = [(total - values[k], len(rows) - 1), (values[start:k].sum(axis=0), k - start)]
        fits = any(_summarises(values[k], *group, averages=not said["sum"]) for group in groups)
        # A rate over all items is weighted, so its value cannot be foreseen; its place can.
        placed = k == len(rows) - 1 or (k == 0 and _could_head(values))
        if said["surely"] or fits or (placed and not said["sum"]):
            return k
        start = k + 1
    return None


def _could_head(values: Floats) -> bool:
    """Whether the first row has a mean among the others', or more trials than any."""
    first, others = values[0, -1], values[1:, -1]
    return bool(
        others.min() < first < others.max() if values.shape[1] == 1 else first > others.max()
    )


def _bare(values: Floats) -> int | None:
    """In a file of numbers alone, only a last row that is the sum."""
    above = values[:-1]
    suspect = values.shape[1] > 1 or not _adds_up_by_chance(values[:, 0])
    return len(above) if suspect and _summarises(values[-1], above.sum(0), len(above)) else None


def _unworded(rows: list[list[str]], values: Floats, label: int) -> int | None:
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
    # Whatever its name, both counts of a row are not by chance those of three others together.
    exact = (k for k in (last, 0) if np.array_equal(2 * values[k], total))
    return next(exact, None) if values.shape[1] > 1 and last > 2 else None


def _summarises(value: Floats, total: Floats, rows: int, averages: bool = False) -> bool:
    targets = [total, total / max(rows, 1)] if averages else [total]
    return rows > 1 and any(np.allclose(value, target, ROUNDING, 0) for target in targets)


def _adds_up_by_chance(means: Floats) -> bool:
    """As a last mean of 0 does, or a tie, or the third step of 0.1, 0.2, 0.3."""
    rising = np.count_nonzero(means) == 3 and (np.diff(means) >= 0).all()
    return bool(means[-1] == 0 or means[-1] in means[:-1] or rising)
