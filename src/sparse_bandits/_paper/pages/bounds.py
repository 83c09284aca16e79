"""This module formats the bound table for its page. bounds.html explains each column."""

import pandas as pd

from sparse_bandits._common.text import horizon_text
from sparse_bandits._paper.pages.contents import PAPER_FIGURES
from sparse_bandits._plots.numbers import number_text
from sparse_bandits._report.text_tables import BOUND_COLUMNS

SETTINGS = {"d": "d", "s": "s", "gap": "Gap", "sigma": "σ", "threshold": "Threshold"}
HEADINGS = (
    {"problem": "Problem"}
    | SETTINGS
    | {"seed": "Seed", "printed_regime": "Printed regime", "regime": "True regime"}
    | BOUND_COLUMNS
    | {"horizon": "T"}
)


def bound_table(lower_bounds: pd.DataFrame) -> pd.DataFrame:
    table = lower_bounds[list(HEADINGS)].astype(object)
    for column in (*SETTINGS, *BOUND_COLUMNS):
        table[column] = lower_bounds[column].map(number_text)
    table["horizon"] = lower_bounds.horizon.map(horizon_text)
    return table.rename(columns=HEADINGS).assign(Study=lower_bounds.study.replace(PAPER_FIGURES))
