"""A check is a table of cases: a value, its interval, and the range that the claim allows it.

A case holds if its interval lies in that range, fails if it lies outside, and is otherwise unclear.
"""

from typing import Any, cast

import numpy as np
import pandas as pd

from sparse_bandits._paper.audit.question import PAPER_C
from sparse_bandits._studies.estimates import half_width

Cases = pd.DataFrame
HOLDS, FAILS, UNCLEAR = "holds", "fails", "unclear"
# The readings under which a claim has cases.
STATED, AMENDED = "as stated", "amended"
CONTROL, AMENDED_CONTROL = "control", "control, amended"
COLUMNS = ["case", "setting", "t", "quantity", "value", "low", "high", "least", "most", "runs"]

# The chance that any interval of one table of cases misses. A hundred tables stay within 5%.
ERROR = 0.0005
# Relative, for numbers that are calculated.
ROUNDING = 1e-6
# Keeps the exponents 0, 1/2 and 1 well apart.
EXPONENT_TOLERANCE = 0.15
WITHIN = f"within {EXPONENT_TOLERANCE} of"
# Regrets within a tenth of each other count as alike.
LEAST_ALIKE, MOST_ALIKE = 0.9, 1.1

RATIO = "SparseUCB's regret over UCB's"

PROBLEM = "{problem}"


def estimated(
    rows: pd.DataFrame, name: str, quantity: str, least: Any = -np.inf, most: Any = np.inf
) -> Cases:
    """Means over runs, with Student's intervals widened for their number (Bonferroni).

    Here and below, `name` is filled in from each row, as in "{problem}, {policy}".
    """
    margin = half_width(rows.se, rows.runs, 1 - ERROR / max(1, len(rows)))
    mean = rows["mean"]
    return bracketed(rows, name, quantity, (mean, mean - margin, mean + margin), least, most)


def calculated(
    rows: pd.DataFrame,
    name: str,
    quantity: str,
    value: Any,
    least: Any = -np.inf,
    most: Any = np.inf,
) -> Cases:
    least, most = least - ROUNDING * abs(least), most + ROUNDING * abs(most)
    return bracketed(rows, name, quantity, (value, value, value), least, most)


def equal(rows: pd.DataFrame, name: str, quantity: str, value: Any, expected: Any) -> Cases:
    return calculated(rows, name, quantity, value, expected, expected)


def true(rows: pd.DataFrame, name: str, holds: Any) -> Cases:
    """A statement about each row, which has no figure to show."""
    return equal(rows, name, "", holds.astype(float), 1.0)


def bracketed(
    rows: pd.DataFrame,
    name: str,
    quantity: str,
    value_low_high: tuple[Any, Any, Any],
    least: Any = -np.inf,
    most: Any = np.inf,
) -> Cases:
    value, low, high = value_low_high
    names = [name.format_map(cast(Any, row)) for row in rows.to_dict("records")]
    cases = rows.reindex(columns=COLUMNS).assign(
        case=names, quantity=quantity, value=value, low=low, high=high, least=least, most=most
    )
    inside = (cases.low >= cases.least) & (cases.high <= cases.most)
    outside = (cases.high < cases.least) | (cases.low > cases.most)
    return cases.assign(status=np.select([inside, outside], [HOLDS, FAILS], UNCLEAR))


def all_hold(statuses: "pd.Series[str]") -> str:
    """The status of the statement that each of these cases holds. No case, no support."""
    if (statuses == FAILS).any():
        return FAILS
    return HOLDS if len(statuses) and (statuses == HOLDS).all() else UNCLEAR


def with_settings(rows: pd.DataFrame) -> pd.DataFrame:
    """Sentences about experiments are checked under each noise, bonus and horizon."""
    pairs = zip(rows.sigma, rows.c, strict=True)
    return rows.assign(setting=[f"σ = {sigma:g}, c = {c:g}" for sigma, c in pairs])


def statuses(cases: Cases) -> pd.DataFrame:
    """For each setting and horizon t, whether all its cases hold, and whether c is the paper's."""
    table = cases.groupby(["setting", "t"], sort=False).status.agg(all_hold).reset_index()
    return table.assign(paper_c=table.setting.astype("str").str.endswith(f"c = {PAPER_C:g}"))


def ratio_by_setting(
    rows: pd.DataFrame, name: str, least: float = -np.inf, most: float = np.inf
) -> Cases:
    return estimated(with_settings(rows), name, "the ratio", least, most)


def highest(cases: Cases, among: str) -> Cases:
    """One case for "each is at most its limit": the one whose interval is furthest over it."""
    by_excess = cases.iloc[np.lexsort([cases.high / cases.most, cases.low > cases.most])]
    return by_excess.tail(1).assign(
        case=f"the worst of {len(cases)} {among}: " + by_excess.case[-1:]
    )


def exponent_is(rows: pd.DataFrame, name: str, expected: float) -> Cases:
    least, most = expected - EXPONENT_TOLERANCE, expected + EXPONENT_TOLERANCE
    return estimated(rows, name, "the exponent", least, most)


def never(rows: pd.DataFrame, unit: str) -> Cases:
    """The rows' `count` adds up to 0. Without `chances` that would show nothing."""
    total = rows[["chances", "count"]].sum().to_frame().T.query("chances > 0")
    return equal(total, "in {chances:,} " + unit, "the number of exceptions", total["count"], 0)
