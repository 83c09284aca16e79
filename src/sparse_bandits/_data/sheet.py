"""Read a CSV file, as a spreadsheet saves it, into a header and rows of text."""

import csv
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from textwrap import shorten

from sparse_bandits._common.checks import MAX_ARMS
from sparse_bandits._common.files import read_text
from sparse_bandits._common.typed import DECIMAL_HINT

MAX_BYTES = 10**8
# The order matters: a file that uses one of these may have the later ones unquoted in its cells.
SEPARATORS = "\t;,"
UNDECODED = "\ufffd"
SAVE_AS = "save it as UTF-8 CSV"
QUOTE_HINT = 'remove it, or quote the whole cell and double the quote, as in "12"" single"'


@dataclass(frozen=True)
class Sheet:
    header: list[str]
    rows: list[list[str]]
    lines: list[int]  # the line number on which each row starts

    def find_columns(self, heading: str) -> list[int]:
        return [k for k, name in enumerate(self.header) if _folded(name) == _folded(heading)]

    def column(self, heading: str, role: str) -> int:
        if len(indices := self.find_columns(heading)) != 1:
            raise ValueError(
                f"the first row must be a header with exactly one column named `{heading}`, but "
                f"has {shorten(', '.join(map(repr, self.header)), 200)}; remove any title, or name "
                f"the column with `columns: {{{role}: NAME}}` in a study or --column {role}=NAME"
            )
        return indices[0]

    def numbers(self, column: int, parse: Callable[[str, str], float], name: str) -> list[float]:
        numbers = []
        for line, row in zip(self.lines, self.rows, strict=True):
            try:
                numbers.append(parse(row[column], name))
            except ValueError as error:
                self.require_decoded(line, row[column])
                raise ValueError(f"line {line}: {error}") from None
        return numbers

    def require_even_rows(self) -> None:
        for line, row in zip(self.lines, self.rows, strict=True):
            if len(row) != len(self.header):
                hint = f"; {DECIMAL_HINT}, and quote a name that holds the separator"
                raise ValueError(
                    f"line {line} has {len(row)} fields and the header {len(self.header)}"
                    + hint * (len(row) > len(self.header))
                )

    @staticmethod
    def require_decoded(line: int, cell: str) -> None:
        if UNDECODED in cell:
            raise ValueError(f"line {line}: {cell!r} is in another encoding; {SAVE_AS}")


def read_sheet(path: Path) -> Sheet:
    # Text in another encoding is an error only in a column that is used.
    return parse_sheet(read_text(path, MAX_BYTES, errors="replace"))


def parse_sheet(text: str) -> Sheet:
    if "\0" in text:
        raise ValueError(f"it is a workbook such as .xlsx, or is in UTF-16; {SAVE_AS}")
    records = list(islice(_records(text, _separator(text)), MAX_ARMS + 2))
    if not 2 <= len(records) <= MAX_ARMS + 1:
        raise ValueError(f"it must have a header, and from 1 to {MAX_ARMS:,} rows under it")
    (_, header), *body = records
    return Sheet(header, [row for _, row in body], [line for line, _ in body])


def _separator(text: str) -> str:
    """Return the first separator that gives the header and the first row equally many columns."""
    fallback = ","
    for separator in SEPARATORS:
        rows = csv.reader(io.StringIO(text[: csv.field_size_limit()]), delimiter=separator)
        widths = [len(row) for row in islice(filter(_is_filled, rows), 2)]
        if widths and widths[0] > 1:
            if widths[0] == widths[-1]:
                return separator
            fallback = separator
    return fallback


def _records(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            if reader.line_num > line and _is_several_rows(row, separator):
                raise csv.Error(f"it joins the rows up to line {reader.line_num}")
            if _is_filled(row):
                yield line, [cell.strip() for cell in row]
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {line} has a stray quote ({error}); {QUOTE_HINT}") from None


def _is_several_rows(row: list[str], separator: str) -> bool:
    """Return whether stray quotes have joined rows, so that every line holds a complete row."""
    lines = [line for line in separator.join(row).split("\n") if line.strip()]
    return len(lines) > 1 and all(line.count(separator) >= len(row) - 1 for line in lines)


def _is_filled(row: list[str]) -> bool:
    return bool("".join(row).strip())


def _folded(name: str) -> str:
    return " ".join(name.lower().split())
