"""Reads the column `mean` of a CSV file, as a spreadsheet would save it."""

import csv
import io
from pathlib import Path

from sparse_bandits._checks import real_number
from sparse_bandits._study.spec import read_text

MAX_MEANS_BYTES = 10**8
SUMMARY_WORDS = {"total", "totals", "subtotal", "grand total", "sum"}


def read_means(path: Path) -> list[float]:
    try:
        return _parse(read_text(path, MAX_MEANS_BYTES))
    except (ValueError, csv.Error) as error:
        raise ValueError(f"means_file {path.name}: {error}") from None


def _parse(text: str) -> list[float]:
    for delimiter in ",;\t":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        rows = (row for row in reader if "".join(row).strip())
        header = [name.strip().lower() for name in next(rows, [])]
        if header.count("mean") == 1:
            return [_mean(row, header, reader.line_num) for row in rows]
    raise ValueError("the first row must be a header with exactly one column named `mean`")


def _mean(row: list[str], header: list[str], line: int) -> float:
    hint = "write numbers with a decimal point, as in 0.25"
    if len(row) != len(header):
        raise ValueError(f"line {line} has {len(row)} fields and the header {len(header)}; {hint}")
    if summary := SUMMARY_WORDS & {cell.strip(" :").lower() for cell in row}:
        raise ValueError(
            f"line {line} looks like a {min(summary)} row, not an arm; remove or rename it"
        )
    cell = row[header.index("mean")]
    try:
        value = float(cell.replace("−", "-"))
    except ValueError:
        raise ValueError(f"line {line}: {cell!r} is not a number; {hint}") from None
    return real_number(f"the mean on line {line}", value)
