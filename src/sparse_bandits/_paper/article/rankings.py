"""Format what the article says of the real catalogues, and of our policies and their rivals."""

import pandas as pd

from sparse_bandits._common.rounding import exact
from sparse_bandits._paper.article import words
from sparse_bandits._paper.article.sources import REAL, SYNTHETIC
from sparse_bandits._paper.article.words import Row, Tables, Values, estimate, last, rounds, rows
from sparse_bandits._paper.audit.question import SPARSE_UCB, UCB

WITHOUT_S, GIVEN_S = "ada-imed", "sparse-ada-imed"
OURS = (WITHOUT_S, GIVEN_S, "sparse-imed")
SHOWN = (GIVEN_S, WITHOUT_S, "moss", "eb-thompson", "ossb", "sparse-kl-ucb", UCB, SPARSE_UCB)
SHOWN_ON_REAL = (SPARSE_UCB, UCB, "kl-ucb", WITHOUT_S)
TAIL_RIVALS = ("imed", "moss")
LINEAR_EXPONENT = 0.9
AHEAD = ("best", "tied")


def real_catalogues(tables: Tables) -> Values:
    bounds = tables["lower_bounds"]
    catalogues = [_real(row, tables) for study in REAL for row in rows(bounds, study=study)]
    return {"policies": SHOWN_ON_REAL, "rows": catalogues}


def _real(row: Row, tables: Tables) -> Values:
    used = tables["items"], tables["standings"], tables["regret_by_phase"]
    items, standings, phases = (table[table.problem == row["problem"]] for table in used)
    margins = items["mean"] - row["threshold"]
    phases = phases[(phases.policy == SPARSE_UCB) & (phases.t <= standings.t.max())]
    final = phases[phases.t == phases.t.max()]
    round_robins = (final["mean"] / final["mean"].sum())[final.phase == "round-robin"].sum()
    return {
        "name": row["study"],
        "d": exact(row["d"]),
        "s": exact(row["s"]),
        "threshold": exact(row["threshold"]),
        "margin": words.roughly(margins[margins > 0].min()),
        "regime": row["regime"],
        "saving": words.percent(1 - row["lower_bound"] / row["lai_robbins"]),
        "horizon": rounds(standings.t.max()) if len(standings) else words.MISSING,
        "regrets": [estimate(last(standings, policy=policy)) for policy in SHOWN_ON_REAL],
        "round-robins": words.percent(round_robins) if round_robins else words.MISSING,
        "linear": _ends_linearly(phases.groupby("t")["mean"].sum()),
    }


def _ends_linearly(regret: "pd.Series[float]") -> bool:
    t, last_two = regret.index.to_numpy(float)[-2:], regret.to_numpy()[-2:]
    return len(t) == 2 and bool(last_two[1] > last_two[0] * (t[1] / t[0]) ** LINEAR_EXPONENT)


def leaderboard(tables: Tables) -> Values:
    bounds, table = tables["lower_bounds"], tables["standings"]
    catalogues = bounds[bounds.study.isin([SYNTHETIC, *REAL])]
    names = words.problem_names(tables["leader_slopes"])
    names |= dict(zip(catalogues.problem, catalogues.study, strict=True))
    table = table.assign(where=table.problem.map(names).fillna(table.problem))
    best = rows(table, standing="best")
    return {
        "policies": SHOWN,
        "entrants": exact(table.policy[table.standing != "oracle"].nunique()),
        "count": exact(len(best)),
        "runs": words.distinct(map(exact, table.runs.agg(["min", "max"]))),
        "rows": [_standing(row, table[table.problem == row["problem"]]) for row in best],
        "records": [record for name in (GIVEN_S, WITHOUT_S) if (record := _record(name, table))],
        "lost": _losses(table),
        "tail": _tail(table),
        "slopes": _slopes(tables["leader_slopes"]),
        "knowing-s": _knowing_s(tables["ablation"], catalogues),
        "wrong-s": _one_too_few(tables["wrong_s"]) if "wrong_s" in tables else None,
    }


def _standing(best: Row, entries: pd.DataFrame) -> Values:
    shown = [last(entries, policy=policy) for policy in SHOWN]
    return {
        "name": best["where"],
        "d": exact(best["d"]),
        "horizon": rounds(best["t"]),
        "regret": estimate(best),
        "ratios": [estimate(row, "over_best", 1) for row in shown],
        "ahead": [bool(row and row["standing"] in AHEAD) for row in shown],
    }


def _record(policy: str, table: pd.DataFrame) -> Values | None:
    entries = table[table.policy == policy].sort_values("over_best", kind="stable")
    worst = last(entries)
    return worst and {
        "policy": policy,
        "ahead": exact(int(entries.standing.isin(AHEAD).sum())),
        "played": exact(len(entries)),
        "worst": estimate(worst, "over_best"),
        "where": worst["where"],
    }


def _losses(table: pd.DataFrame) -> Values | None:
    ours = table[table.policy.isin(OURS)]
    best = table[(table.standing == "best") & table.problem.isin(ours.problem)]
    lost = best[~best.policy.isin(OURS)]
    if lost.empty:
        return None
    clearly = lost[~lost.problem.isin(ours.problem[ours.standing.isin(AHEAD)])]
    wins = lost.policy.value_counts()
    return {
        "problems": exact(len(lost)),
        "rivals": [{"policy": name, "wins": exact(count)} for name, count in wins.items()],
        "clearly": list(clearly["where"]),
    }


def _tail(table: pd.DataFrame) -> Values | None:
    """Describe the run of our policies whose regret is the largest multiple of the mean."""
    ours = table[table.policy.isin([WITHOUT_S, GIVEN_S]) & (table["mean"] > 0)]
    row = last(ours.assign(times=ours.highest / ours["mean"]).sort_values("times", kind="stable"))
    if row is None:
        return None
    same_runs = table[(table.problem == row["problem"]) & (table.runs == row["runs"])]
    rivals = (rival for name in TAIL_RIVALS for rival in rows(same_runs, policy=name))
    return {
        "policy": row["policy"],
        "where": row["where"],
        "runs": exact(row["runs"]),
        "worst": exact(round(row["highest"])),
        "times": words.roughly(row["times"]),
        "rivals": [{"policy": r["policy"], "worst": exact(round(r["highest"]))} for r in rivals],
    }


def _slopes(slopes: pd.DataFrame) -> Values | None:
    ordered = rows(
        slopes.dropna(subset="over_bound").sort_values("over_bound", kind="stable"), policy=GIVEN_S
    )
    if not ordered:
        return None
    ends = words.distinct(estimate(row, "over_bound") for row in (ordered[0], ordered[-1]))
    return {"horizon": rounds(ordered[0]["horizon"]), "ends": ends}


def _knowing_s(ablation: pd.DataFrame, catalogues: pd.DataFrame) -> list[Values]:
    """Return the ratio of the regrets with and without s, at each catalogue's longest horizon."""
    return [
        {
            "where": catalogue["study"],
            "horizon": rounds(row["t"]),
            "ratio": estimate(row, level=1),
            "side": words.side(row, 1),
        }
        for catalogue in rows(catalogues)
        if (row := last(ablation, problem=catalogue["problem"], policy=GIVEN_S, baseline=WITHOUT_S))
    ]


def _one_too_few(table: pd.DataFrame) -> Values | None:
    entries = table[(table["name"] == GIVEN_S) & (table.told_s == table.s - 1)]
    row = last(entries[entries.over_namesake_low > 1].sort_values("over_namesake", kind="stable"))
    return row and {
        "where": words.problem_names(table)[row["problem"]],
        "horizon": rounds(row["t"]),
        "ratio": estimate(row, "over_namesake"),
    }
