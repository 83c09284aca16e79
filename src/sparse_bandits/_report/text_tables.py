"""This module sets the lower-bound table in Markdown and LaTeX."""

import re
from collections.abc import Iterable

import pandas as pd

from sparse_bandits._plots.latex import stacked, tabular, text
from sparse_bandits._report.summaries import BOUNDS_NOTE, bounds_summary
from sparse_bandits._studies.results import Results

TEXT_COLUMNS = 4


def bounds_markdown(results: Results) -> str:
    return f"{markdown(bounds_summary(results))}\n\n{BOUNDS_NOTE}\n"


def bounds_latex(results: Results) -> str:
    return f"% {BOUNDS_NOTE}\n{latex(bounds_summary(results))}\n"


def markdown(table: pd.DataFrame, text_columns: int = TEXT_COLUMNS) -> str:
    def line(cells: Iterable[str]) -> str:
        words = (" ".join(cell.split()) for cell in cells)
        return " | ".join(re.sub(r"[\\`*_\[\]<>|&$~]", r"\\\g<0>", its) for its in words)

    rule = " | ".join("---" if k < text_columns else "--:" for k in range(table.shape[1]))
    rows = map(line, table.itertuples(index=False))
    return "\n".join(f"| {row} |" for row in (line(table.columns), rule, *rows))


def latex(table: pd.DataFrame) -> str:
    rows = (map(text, row) for row in table.itertuples(index=False))
    return tabular(list(map(stacked, table.columns)), rows, TEXT_COLUMNS)
