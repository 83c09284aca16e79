"""The map of problems by their share of good arms and their weakest good mean."""

import pandas as pd

from sparse_bandits._audit.panels import Panel, ratio_table, slope_table


def measure(panels: list[Panel]) -> dict[str, pd.DataFrame]:
    return {"map_slopes": slope_table(panels), "map_ratios": ratio_table(panels)}
