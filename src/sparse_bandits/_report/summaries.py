"""Tables for people: a few rounded figures from the tidy tables, as text."""

from collections.abc import Iterable
from itertools import islice

import numpy as np
import pandas as pd

from sparse_bandits._common.text import horizon_text
from sparse_bandits._plots.numbers import MISSING, number_text, with_interval
from sparse_bandits._studies.results import Results
from sparse_bandits._studies.standings import Race

WINNER = "★"
BEST_ITEMS = 10
MOST_SLOPES = 24  # in Markdown and LaTeX; the page has all
DECADES = [10**k for k in (*range(3, 10), 12)]
STANDINGS = {
    "best": f"{WINNER} best",
    "tied": "×{} (tied)",
    "behind": "×{}",
    "oracle": "×{} (oracle)",
}
BOUND_COLUMNS = {
    "printed_lower_bound": "Printed bound",
    "lower_bound": "Closed form",
    "linprog": "SciPy LP",
    "lai_robbins": "Lai-Robbins",
    "upper_bound_slope": "Theorem 4 slope",
    "upper_bound": "Theorem 4 at T",
}
BOUNDS_NOTE = (
    "Bounds and slopes are constants in front of log T, except for Theorem 4 at T, which is the "
    "whole corrected bound on SparseUCB's regret (c = 4) at the horizon T. A policy's slope is "
    "measured from T^(2/3) to T, or to its own horizon if that is given, with its 95% interval. "
    f"Up to {MOST_SLOPES} policies are shown, and slopes.csv has all. A dash marks a value "
    "that does not apply."
)
SLOPES_NOTE = (
    "Regret gained per unit of log T between two horizons, with its 95% interval, and its ratio to "
    "the exact lower bound. That is asymptotic, so a slope may lie under it."
)


def bounds_summary(results: Results) -> pd.DataFrame:
    bounds, slopes = results.lower_bounds, results.slopes
    table = pd.DataFrame({"Study": bounds.study, "Problem": bounds.problem})
    table["Printed regime"], table["True regime"] = bounds.printed_regime, bounds.regime
    for column, heading in BOUND_COLUMNS.items():
        table[heading] = bounds[column].map(number_text)
    table["T"] = bounds.horizon.map(horizon_text)
    for policy, rows in islice(slopes.groupby("policy", sort=False), MOST_SLOPES):
        matched = bounds[["study", "problem"]].merge(rows, how="left")
        table[f"Slope of {policy}"] = [
            f"{text} (to {horizon_text(int(end))})" if end < horizon else text
            for text, end, horizon in zip(
                with_interval(matched), matched.end, bounds.horizon, strict=True
            )
        ]
    return table.astype(object).fillna(MISSING)


def slopes_summary(slopes: pd.DataFrame, bounds: pd.DataFrame) -> pd.DataFrame:
    rows = slopes.merge(bounds[["study", "problem", "lower_bound"]])
    over = rows[["mean", "high"]].div(rows.lower_bound.where(rows.lower_bound > 0), axis="index")
    return pd.DataFrame(
        {
            "Problem": rows.problem,
            "Policy": rows.policy,
            "Slope": with_interval(rows),
            "Over the bound": with_interval(over),
            "T": rows.start.map(horizon_text) + "–" + rows.end.map(horizon_text),
        }
    )


def regret_summary(regret: pd.DataFrame, wins: Iterable[bool] | None = None) -> pd.DataFrame:
    """Mean regret with its 95% interval, at a few horizons."""
    texts = with_interval(regret)
    return _by_horizon(regret.assign(text=texts if wins is None else marked(texts, wins)))


def items_summary(results: Results, study: str) -> pd.DataFrame | None:
    """The best items of each of the study's problems that has names."""
    items = results.items[results.items.study == study].dropna(axis="columns", how="all")
    if items.empty:
        return None
    by_problem = items.groupby("problem", sort=False)
    best = pd.concat(rows.nlargest(BEST_ITEMS, "mean") for _, rows in by_problem)
    headings = {"mean": "Mean", "allocation": "Allocation"}
    headings |= {name: f"Pulls by {name[6:-1]}" for name in best.columns if name[:6] == "pulls["}
    numbers = best.filter(list(headings)).map(number_text)
    # The table has no error for a mean number of pulls.
    numbers.update(best.filter(like="pulls[").map(_rounded, digits=2))
    numbers = numbers.rename(columns=headings)
    return best[["problem", "item"]].rename(columns=str.capitalize).fillna(MISSING).join(numbers)


def over_best_summary(results: Results, study: str) -> pd.DataFrame | None:
    """Each policy's regret, and its ratio to the best's, unless the study has only one policy."""
    rows = []
    for problem, stored in results._manifest.studies[study].items():
        if len(stored.shards) < 2:
            return None
        race = Race(stored).join(study, stored, results._folder / "shards")
        # Until each arm has been pulled once, there is little to compare.
        decades = (t for t in DECADES if t > len(stored.means))
        for t in sorted({*decades, *(int(entry.times[-1]) for entry in race.entries)}):
            rows += [{"problem": problem} | row for row in race.standings(t)]
    table = pd.DataFrame(rows)
    # One run gives no interval, and so shows no tie.
    tied = (table.standing == "tied") & table.high.notna()
    regrets = marked(with_interval(table), tied | (table.standing == "best"))
    ratios = (text.removeprefix(f"{WINNER} ") for text in over_best(table))
    return _by_horizon(table.assign(text=list(map("{}\n{}".format, regrets, ratios))))


def over_best(standings: pd.DataFrame) -> list[str]:
    """There is no ratio to a policy without regret."""
    pairs = zip(standings.standing, with_interval(standings, "over_best"), strict=True)
    texts = (STANDINGS[standing].format(ratio) for standing, ratio in pairs)
    return [text.replace(f"×{MISSING}", MISSING) for text in texts]


def winners_summary(standings: pd.DataFrame, policies: Iterable[str]) -> pd.DataFrame:
    """Each problem's best policy, those tied with it, and the ratios of these policies to it."""
    best = standings[standings.standing == "best"]
    tied = standings[standings.standing == "tied"].groupby("problem").policy.agg(", ".join)
    table = pd.DataFrame(
        {
            "Problem": best.problem,
            "T": best.t.map(horizon_text),
            "Best policy": f"{WINNER} " + best.policy,
            "Its mean regret": with_interval(best),
            "Tied with it": best.problem.map(tied),
        }
    )
    ratios = standings.assign(text=over_best(standings))
    for policy in policies:
        if len(own := ratios[ratios.policy == policy]):
            table[f"{policy} over the best"] = best.problem.map(own.set_index("problem").text)
    return table


def standings_summaries(standings: pd.DataFrame, cpu_time: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """For each problem, under a title: all that is known of each policy, from the best down."""
    tables = {}
    for problem, rows in standings.merge(cpu_time).groupby("problem", sort=False):
        ranked = rows.iloc[np.lexsort((rows["mean"], rows.standing == "oracle"))]
        title = f"{problem}, at T = {horizon_text(int(rows.t.iloc[0]))}: {ranked.policy.iloc[0]}"
        tables[f"{title} leads"] = pd.DataFrame(
            {
                "Policy": ranked.policy,
                "Runs": ranked.runs,
                "Mean regret": with_interval(ranked),
                "Over the best": over_best(ranked),
                "99th percentile": ranked.p99.map(lambda value: _rounded(value, 2)),
                "Worst run": ranked.highest.map(lambda value: _rounded(value, 3)),
                "CPU ms a run": ranked.seconds.map(milliseconds),
            }
        )
    return tables


def milliseconds(seconds: float) -> str:
    """Timings of one run differ too much for a second digit."""
    return _rounded(1000 * seconds, 1)


def _rounded(value: float, digits: int) -> str:
    return number_text(float(f"{value:.{digits}g}"))


def _by_horizon(table: pd.DataFrame) -> pd.DataFrame:
    keys = ["problem", "policy"]
    last = table.t == table.groupby(keys).t.transform("max")
    shown = table[last | table.t.isin(DECADES)]
    wide = shown.pivot_table("text", keys, "t", aggfunc="first", sort=False).sort_index(axis=1)
    wide.columns = pd.Index([f"T = {horizon_text(int(t))}" for t in wide.columns])
    return wide.rename_axis(["Problem", "Policy"]).fillna(MISSING).reset_index()


def marked(texts: Iterable[str], wins: Iterable[bool]) -> list[str]:
    return [f"{WINNER} {text}" if won else text for text, won in zip(texts, wins, strict=True)]


def by_problem(table: pd.DataFrame, policies: list[str]) -> pd.DataFrame:
    """The column `text`, with a row for each of these policies and a column for each problem."""
    wide = table.pivot_table("text", "policy", "problem", aggfunc="first", sort=False).loc[policies]
    return wide.rename_axis(index="Policy", columns=None).reset_index()
