"""Theorem 4 on problems whose regret is all in round-robins."""

import pandas as pd

from sparse_bandits._audit.panels import Panel, theorem_4_table


def measure(panels: list[Panel]) -> dict[str, pd.DataFrame]:
    return {"faint_regrets": theorem_4_table(panels)}
