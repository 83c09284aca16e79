"""Theorem 3: problems whose known threshold is mu_s - epsilon."""

import pandas as pd

from sparse_bandits._audit.panels import Panel, slope_table


def measure(panels: list[Panel]) -> dict[str, pd.DataFrame]:
    slopes = slope_table(panels)
    return {"threshold_slopes": slopes.assign(epsilon=slopes.best - slopes.gap - slopes.threshold)}
