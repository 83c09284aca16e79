"""Reads a CSV file, as a spreadsheet would save it, into a header and rows of text."""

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
# A file that uses one of these leaves the later ones unquoted in its cells.
SEPARATORS = "\t;,"
UNDECODED = "\ufffd"
SAVE_AS = "save it as UTF-8 CSV"
QUOTE_HINT = 'remove it, or quote the whole cell and double the quote, as in "12"" single"'


@dataclass(frozen=True)
class Sheet:
    header: list[str]
    rows: list[list[str]]
    lines: list[int]  # on which each row starts

    def places(self, column: str) -> list[int]:
        return [k for k, name in enumerate(self.header) if _plain(name) == _plain(column)]

    def place(self, column: str, role: str) -> int:
        if len(places := self.places(column)) != 1:
            raise ValueError(_header_fault(self.header, column, role))
        return places[0]

    def numbers(self, place: int, parse: Callable[[str, str], float], name: str) -> list[float]:
        numbers = []
        for line, row in zip(self.lines, self.rows, strict=True):
            try:
                numbers.append(parse(row[place], name))
            except ValueError as error:
                self.require_decoded(line, row[place])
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
    # A spreadsheet's own encoding does no harm in a column that is not used.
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
    """The first that splits the header and the row under it alike, whatever the columns' names."""
    splitting = ","
    for separator in SEPARATORS:
        rows = csv.reader(io.StringIO(text[: csv.field_size_limit()]), delimiter=separator)
        widths = [len(row) for row in islice(filter(_is_filled, rows), 2)]
        if widths and widths[0] > 1:
            if widths[0] == widths[-1]:
                return separator
            splitting = separator
    return splitting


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
    """A cell may hold a line break, but two stray quotes leave a whole row on every line."""
    lines = [line for line in separator.join(row).split("\n") if line.strip()]
    return len(lines) > 1 and all(line.count(separator) >= len(row) - 1 for line in lines)


def _is_filled(row: list[str]) -> bool:
    return bool("".join(row).strip())


def _plain(name: str) -> str:
    return " ".join(name.lower().split())


def _header_fault(header: list[str], column: str, role: str) -> str:
    return (
        f"the first row must be a header with exactly one column named `{column}`, but has "
        f"{shorten(', '.join(map(repr, header)), 200)}; remove any title, or name the "
        f"column with `columns: {{{role}: NAME}}` in a study or --column {role}=NAME"
    )
