"""This module compares each policy's regret with the best's, as a DataFrame or in LaTeX."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

import pandas as pd

from sparse_bandits._common.text import horizon_text
from sparse_bandits._engine.outcomes import Runs
from sparse_bandits._plots import latex
from sparse_bandits._plots.numbers import MISSING, MOST_COLUMNS, MOST_ROWS, with_interval
from sparse_bandits._studies.estimates import ESTIMATE_COLUMNS
from sparse_bandits._studies.labels import Point, setting_text, shown_settings, split_settings
from sparse_bandits._studies.manifest import StoredProblem
from sparse_bandits._studies.results import Results
from sparse_bandits._studies.standings import PolicyRuns, Race

RATIO_COLUMNS = ["over_best", "over_best_low", "over_best_high"]
COLUMNS = ["policy", "t", *ESTIMATE_COLUMNS, "standing", *RATIO_COLUMNS]
MARKS = {"best": r"\textbf{{{}}}", "tied": r"\underline{{{}}}", "oracle": r"\textit{{{}}}"}
NOTE = (
    "% Mean pseudo-regret with its 95% interval. Bold is the least. Underlined is tied with it\n"
    "% by their paired ratio's 95% interval. An oracle is in italics, and does not compete."
)


def of_runs(results: Mapping[str, Runs], t: int | None) -> pd.DataFrame:
    unknown: Any = None  # the problem, which standings do not need
    entries = [PolicyRuns("", label, runs.times, runs.regret) for label, runs in results.items()]
    return _of_race(Race(unknown, entries), t)


def _of_race(race: Race, t: int | None) -> pd.DataFrame:
    """Rank the policies at t or, without it, at each horizon at which one stops."""
    times = [t] if t else sorted({int(entry.times[-1]) for entry in race.entries})
    table = pd.DataFrame([row for time in times for row in race.standings(time)], columns=COLUMNS)
    # One run gives no interval, and so shows no tie.
    unsure = (table.standing == "tied") & table.se.isna()
    return table.assign(standing=table.standing.mask(unsure, "behind"))


def of_study(
    results: Results, study: str, problems: Iterable[str], t: int | None = None
) -> pd.DataFrame:
    tables = []
    for problem in problems:
        stored = results._stored(study, problem)
        race = Race(stored).join(study, stored, results._folder / "shards")
        tables.append(_of_race(race, t).assign(problem=problem))
    return pd.concat(tables, ignore_index=True)[["problem", *COLUMNS]]


def as_latex(results: Results, study: str) -> str:
    """Set the study's table in LaTeX, with policies or problems, if fewer, as the columns."""
    problems = results._manifest.studies[study]
    table = of_study(results, study, islice(problems, MOST_ROWS))
    shared, own = _headings(problems)
    one_horizon = table.t.nunique() == 1
    cases = table.problem.map(own)
    if not one_horizon:
        cases += ", T=" + table.t.map(horizon_text)
    pairs = zip(table.standing, with_interval(table), strict=True)
    cells = table.assign(
        case=cases.str.removeprefix(", ").replace("", "Regret"),
        cell=[MARKS.get(mark, "{}").format(latex.text(number)) for mark, number in pairs],
    )
    wide = cells.pivot(index="policy", columns="case", values="cell")
    wide = wide.loc[cells.policy.unique(), cells.case.unique()].fillna(latex.text(MISSING))
    wide = wide.T if wide.shape[1] > wide.shape[0] else wide
    shown = wide.iloc[:MOST_ROWS, :MOST_COLUMNS]

    corner = f"$T = {_power(int(table.t.iloc[0]))}$" if one_horizon else ""
    rows = [[latex.text(label), *row] for label, *row in shown.itertuples()]
    if shown.shape != wide.shape or len(problems) > MOST_ROWS:
        rows.append([rf"\multicolumn{{{shown.shape[1] + 1}}}{{l}}{{Cut short: see regret.csv}}"])
    setting = f"% Every problem has {latex.text(shared)}.\n" if shared else ""
    body = latex.tabular([corner, *map(latex.stacked, shown.columns)], rows, text_columns=1)
    return f"{NOTE}\n{setting}{body}\n"


def _headings(problems: Mapping[str, StoredProblem]) -> tuple[str, dict[str, str]]:
    """Return the settings that the problems share, and a heading from the rest of each."""

    def text(settings: Point) -> str:
        return ", ".join(setting_text(*setting) for setting in settings.items())

    shared, rests = split_settings([shown_settings(stored.point) for stored in problems.values()])
    if len(rests) > 1 and not all(rests):
        return "", {label: label for label in problems}
    return text(shared), dict(zip(problems, map(text, rests), strict=True))


def _power(t: int) -> str:
    _, is_power, exponent = (written := horizon_text(t)).partition("e")
    return f"10^{{{exponent}}}" if is_power else written.replace(",", "{,}")
