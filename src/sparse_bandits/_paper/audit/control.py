"""A negative control: a policy or a problem for which a claim is false, so that its test must fail.

A question measures each of its controls as it does its study. The rows go in tables of their own,
which the claim's check is then given in the place of the evidence.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

Tables = dict[str, pd.DataFrame]


@dataclass(frozen=True)
class Control:
    name: str
    says: str
    columns: tuple[str, str] | None = None
    """For a calculation: a column of the evidence, and the column that takes its place."""

    def evidence(self, names: list[str], tables: Mapping[str, pd.DataFrame]) -> Tables:
        """These tables as they are for the control. One that has no row for it is left empty."""
        if self.columns:
            tested, stand_in = self.columns
            return {name: tables[name].assign(**{tested: tables[name][stand_in]}) for name in names}
        return {name: self._rows(name, tables) for name in names}

    def _rows(self, name: str, tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
        controls = tables.get(table_of_controls(name))
        if controls is None or not (own := controls.control == self.name).any():
            return tables[name][:0]
        return controls[own].drop(columns="control")


def table_of_controls(table: str) -> str:
    return f"{table}_controls"
