"""The policies notebook's tables: a row for each policy, and a column for each problem."""

import pandas as pd

from sparse_bandits._report.audit.leaderboard import rank
from sparse_bandits._report.summaries import MISSING, with_interval


def by_problem(table: pd.DataFrame, estimate: str | None = None, ranked: bool = True) -> str:
    """An estimate with its 95% interval: the table's own mean, or the one of this name."""
    columns = {estimate: "mean", f"{estimate}_high": "high"}
    chosen = table if estimate is None else table[list(columns)].rename(columns=columns)
    wide = table.assign(text=with_interval(chosen)).pivot_table(
        "text", "policy", "problem", aggfunc="first", sort=False
    )
    wide = wide.loc[rank(table)] if ranked else wide
    html = (
        wide.fillna(MISSING).rename_axis(columns=None).reset_index().to_html(index=False, border=0)
    )
    return f'<div class="scroll">{html}</div>'
