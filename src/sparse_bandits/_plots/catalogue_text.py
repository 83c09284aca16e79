"""This module puts the results on a catalogue into sentences."""

from collections.abc import Iterator

import pandas as pd

from sparse_bandits._common.rounding import to_precision
from sparse_bandits._common.text import horizon_text
from sparse_bandits._plots.numbers import number_text, with_interval
from sparse_bandits._plots.rivals import Rivals
from sparse_bandits._studies.estimates import paired_difference, paired_ratio
from sparse_bandits._studies.results import Results

CAVEAT = "Observed rates are treated as true means, and draws as independent."
MOST_PAIRS = 4


def findings(results: Results, study: str, problem: str, rivals: dict[str, Rivals]) -> str:
    bounds = results.lower_bounds
    (row,) = bounds[(bounds.study == study) & (bounds.problem == problem)].to_dict("records")
    return f"{_bounds(pd.Series(row))} {_knowing_s(results, study, problem, rivals)}"


def _bounds(row: "pd.Series[float]") -> str:
    if pd.isna(row.lai_robbins):
        return "No lower bound is known for these rewards."
    lai_robbins = f"{number_text(row.lai_robbins)} log T"
    if pd.isna(row.lower_bound):
        lack = "Without a threshold" if pd.isna(row.threshold) else "With no good item"
        return f"{lack} there is no sparse bound; that of Lai and Robbins is {lai_robbins}."
    saving = 1 - row.lower_bound / row.lai_robbins if row.lai_robbins else 0
    share = _percent(saving) if saving else "nothing"
    return (
        f"Sparsity is {row.regime}: the lower bound is {number_text(row.lower_bound)} log T, "
        f"against Lai and Robbins's {lai_robbins}, so in the limit knowing s can save {share}."
    )


def _knowing_s(results: Results, study: str, problem: str, rivals: dict[str, Rivals]) -> str:
    if not rivals:
        return (
            "To see whether knowing s helps, run a policy that is given s beside one that is not."
        )
    pairs = sorted(_pairs(results, study, problem, rivals), key=_most_informative_first)
    if any(others.fair for others in rivals.values()):
        # A gain that may not be owed to s then adds nothing.
        pairs = [pair for pair in pairs if pair.fair.iloc[-1] or not pair.high.iloc[-1] < 0]
    ends = pd.concat(pair.tail(1) for pair in pairs)
    helped, times = (ends.high < 0) & ends.fair, sorted(set(ends.t))
    at = f"at T = {' and '.join(map(horizon_text, times))}"
    if helped.any():
        verdict = f"Knowing s helps{'' if helped.all() else ' only some policies'} {at}"
    elif (ends.low >= 0).all():
        verdict = f"Knowing s does not help {at}"
    else:
        verdict = f"These runs do not show that knowing s helps {at}"
    clauses = [_clause(pair, len(times) > 1) for pair in pairs[:MOST_PAIRS]]
    clauses += [f"{len(pairs) - MOST_PAIRS} more left out here"] * (len(pairs) > MOST_PAIRS)
    return f"{verdict}: {'; '.join(clauses)}."


def _pairs(
    results: Results, study: str, problem: str, rivals: dict[str, Rivals]
) -> Iterator[pd.DataFrame]:
    """Yield the paired difference of each policy that is given s from its best rival."""
    for policy, others in rivals.items():
        ours, tables = results.runs(study, problem, policy), []
        for rival in others.labels:
            theirs = results.runs(study, problem, rival)
            table = paired_difference(ours, theirs)
            ends = (
                runs.regret[:, runs.times.searchsorted(table.t.iloc[-1])] for runs in (ours, theirs)
            )
            last = paired_ratio(*ends)
            regret = pd.Series(ours.regret.mean(axis=0), ours.times)[table.t].to_numpy()
            ratio = regret / (regret - table["mean"])
            about = table.assign(policy=policy, rival=rival, fair=others.fair, regret=regret)
            tables.append(about.assign(ratio=ratio.fillna(1), error=last["high"] - last["mean"]))
        yield max(tables, key=lambda table: (table.t.iloc[-1], table["mean"].iloc[-1]))


def _most_informative_first(pair: pd.DataFrame) -> tuple[bool, float]:
    """Sort first the policies that s is shown to help, and then by regret."""
    end = pair.iloc[-1]
    return not (end.high < 0 and end.fair), end.regret


def _clause(pair: pd.DataFrame, with_horizon: bool) -> str:
    end, (difference,) = pair.iloc[-1], with_interval(pair.tail(1))
    at = f" at T = {horizon_text(end.t)}" * with_horizon
    clause = (
        f"{end.policy} has {_relative(end.ratio, end.error)} {end.rival}{at} "
        f"(paired difference {difference})"
    )
    if end.high < 0 and not end.fair:
        return f"{clause}, but differs from it in more than s (add it with s = d to tell)"
    ahead = pair.t[(pair.high < 0) & pair.t.isin([10**k for k in range(13)])]
    if len(ahead) and not end.high < 0:
        return f"{clause}, though clearly less at T = {', '.join(map(horizon_text, ahead))}"
    return clause


def _relative(ratio: float, error: float) -> str:
    if ratio >= 2:
        return f"{_to_error(ratio, error)} times the regret of"
    if ratio == 1:
        return "the same regret as"
    return f"{_percent(abs(ratio - 1), error)} {'more' if ratio > 1 else 'less'} regret than"


def _percent(share: float, error: float = 0) -> str:
    return f"{_to_error(100 * share, 100 * error)}%" if share >= 1e-4 else "under 0.01%"


def _to_error(value: float, error: float) -> str:
    """Format a value with the digits that its error allows, from one to three."""
    short = float(f"{value:.3g}")
    margin = min(error, short)
    is_rough = value / 100 < margin < float("inf")
    return to_precision(value, -margin, margin) if is_rough else number_text(short)
