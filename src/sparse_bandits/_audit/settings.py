"""Sentences about experiments are checked under each noise, bonus and horizon."""

import pandas as pd

from sparse_bandits._audit.cases import Cases, all_hold
from sparse_bandits._audit.roles import PAPER_C


def with_settings(rows: pd.DataFrame) -> pd.DataFrame:
    pairs = zip(rows.sigma, rows.c, strict=True)
    return rows.assign(setting=[f"σ = {sigma:g}, c = {c:g}" for sigma, c in pairs])


def statuses(cases: Cases) -> pd.DataFrame:
    """For each setting and horizon t, whether all its cases hold, and whether c is the paper's."""
    table = cases.groupby(["setting", "t"], sort=False).status.agg(all_hold).reset_index()
    return table.assign(paper_c=table.setting.astype("str").str.endswith(f"c = {PAPER_C:g}"))
