"""Statistics over independent runs."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from sparse_bandits._engine.outcomes import Runs
from sparse_bandits._problem import Floats

CONFIDENCE = 0.95


def estimate(samples: Floats) -> dict[str, Any]:
    """The mean over the first axis, its standard error and Student's interval; one run has none."""
    runs, mean = len(samples), samples.mean(axis=0)
    se = samples.std(axis=0, ddof=1) / np.sqrt(runs) if runs > 1 else mean * np.nan
    half_width = stdtrit(runs - 1, (1 + CONFIDENCE) / 2) * se
    return {
        "runs": runs,
        "mean": mean,
        "se": se,
        "low": mean - half_width,
        "high": mean + half_width,
    }


def paired_difference(runs: Runs, baseline: Runs) -> pd.DataFrame:
    """Policies share rewards run by run, which makes this sharper than comparing two bands."""
    times, ours, theirs = np.intersect1d(runs.times, baseline.times, return_indices=True)
    return pd.DataFrame({"t": times} | estimate(runs.regret[:, ours] - baseline.regret[:, theirs]))


def late_slope(runs: Runs) -> dict[str, Any]:
    """Regret per unit of log t over the last third of log time: 1e6 to 1e9 for T = 1e9."""
    horizon = int(runs.times[-1])
    first = max(k for k, t in enumerate(runs.times.tolist()) if t**3 <= horizon**2)
    start = int(runs.times[first])
    span = np.log(horizon / start) if start < horizon else np.nan
    slopes = (runs.regret[:, -1] - runs.regret[:, first]) / span
    return {"start": start, "end": horizon} | estimate(slopes)
