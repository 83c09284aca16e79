"""Cases put into words: the counts, and the figures of the case that decides."""

import re
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from sparse_bandits._common.rounding import exact, with_bracket
from sparse_bandits._common.text import horizon_text
from sparse_bandits._paper.audit.cases import FAILS, HOLDS, UNCLEAR, Cases, statuses


def of_cases(cases: Cases) -> str:
    if cases.empty:
        return "there was no case to test."
    counts, decisive = cases.status.value_counts(), most_telling(cases).iloc[0]
    if len(cases) <= 2:
        return f"{'; '.join(map(_case, cases.itertuples()))}."
    if counts.get(HOLDS, 0) == len(cases):
        example = f" At the closest, {_case(decisive)}." if _margin(decisive) else ""
        return f"holds in all {len(cases):,} cases.{example}"
    parts = {"fails": counts.get(FAILS, 0), "is unclear": counts.get(UNCLEAR, 0)}
    tally = " and ".join(f"{verb} in {count:,}" for verb, count in parts.items() if count)
    return f"{tally} of {len(cases):,} cases. For example, {_case(decisive)}."


def of_settings(cases: Cases) -> str:
    if cases.empty:
        return of_cases(cases)
    table = statuses(cases)
    counts = table.status.value_counts()
    tally = ", ".join(
        f"{word} in {counts[status]}"
        for status, word in ((HOLDS, "true"), (FAILS, "false"), (UNCLEAR, "unclear"))
        if status in counts
    )
    # The study's first setting, at the least and the greatest horizon.
    first = cases[cases.setting == table.setting.iloc[0]]
    finite = first.t[np.isfinite(first.t)]
    ends = sorted({finite.min(), finite.max()}) if len(finite) else [np.inf]
    shown = [f"for {_when([t])}, {_case(most_telling(first[first.t == t]).iloc[0])}" for t in ends]
    return f"{tally} of {len(table)} settings. With {table.setting.iloc[0]}: {'; '.join(shown)}."


def settings_where_true(cases: Cases) -> str:
    settings: dict[str, list[str]] = {}  # by the horizons at which they hold
    for setting, rows in statuses(cases).groupby("setting", sort=False):
        rising = rows.sort_values("t").to_dict("records")
        stretches = [
            _when([row["t"] for row in stretch])
            for holds, stretch in groupby(rising, lambda row: row["status"] == HOLDS)
            if holds
        ]
        if stretches:
            settings.setdefault(" and ".join(stretches), []).append(f"({setting})")
    return "; ".join(f"{when} with {' or '.join(names)}" for when, names in settings.items())


def most_telling(cases: Cases) -> Cases:
    """Failures first, the first of calculated ones and the furthest of simulated ones."""
    limit = cases[["least", "most"]].abs().replace(np.inf, np.nan).max(axis=1)
    beyond = np.fmax(cases.least - cases.value, cases.value - cases.most) / limit.replace(0, 1)
    in_order = (cases.status != HOLDS) & cases.runs.isna()
    rank = cases.status.map({FAILS: 0, UNCLEAR: 1, HOLDS: 2})
    return cases.iloc[np.lexsort([-beyond.mask(in_order, 0).round(5), rank])]


def crossover_summary(crossovers: pd.DataFrame) -> pd.DataFrame:
    def text(row: Any) -> str:
        if row.outcome == "crosses":
            return with_bracket(row.crossover, row.low, row.high)
        return f"{row.outcome} up to T = {horizon_text(row.horizon)}"

    texts = [text(row) for row in crossovers.itertuples()]
    return pd.DataFrame({"Problem": crossovers.problem, "Crossover, with its 95% interval": texts})


def case_name(case: Any) -> str:
    return f"{case.setting}, {_when([case.t])}, {case.case}" if case.setting else str(case.case)


def value_text(case: Any) -> str:
    if not case.quantity:
        return "true" if case.value else "false"
    return with_bracket(case.value, case.low, case.high)


def allowed_text(case: Any) -> str:
    least, most = exact(case.least), exact(case.most)
    if not case.quantity:
        return "true"
    if np.isinf(case.least):
        return f"at most {most}"
    if np.isinf(case.most):
        return f"at least {least}"
    return least if least == most else f"{least} to {most}"


def _case(case: Any) -> str:
    if not case.quantity:
        return f"it is {value_text(case)} for {case.case}"
    return f"{case.quantity} is {value_text(case)} ({case.case}; needed: {allowed_text(case)})"


def _margin(case: Any) -> bool:
    """Whether a case that holds can be nearer to failing than another."""
    return bool(case.quantity) and exact(case.least) != exact(case.most)


def _when(horizons: list[float]) -> str:
    finite = [horizon_text(int(t)) for t in horizons if np.isfinite(t)]
    spans = [f"T = {' to '.join(dict.fromkeys([finite[0], finite[-1]]))}"] if finite else []
    return " and ".join(spans + ["the long run"] * (len(finite) < len(horizons)))


def as_sentence(text: str) -> str:
    """With a capital, unless it starts with a symbol."""
    return re.sub(r"^[a-z](?=[a-z])", lambda letter: letter[0].upper(), text)
