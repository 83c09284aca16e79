"""The article's facts about the real catalogues, and about our policies among their rivals."""

import pandas as pd

from sparse_bandits._common.rounding import exact
from sparse_bandits._paper.article import words
from sparse_bandits._paper.article.sources import REAL, SYNTHETIC
from sparse_bandits._paper.article.words import Facts, Row, Tables, estimate, last, rounds, rows
from sparse_bandits._paper.audit.question import SPARSE_UCB, UCB

PLAIN, TOLD_S = "ada-imed", "sparse-ada-imed"
OURS = (PLAIN, TOLD_S, "sparse-imed")
SHOWN = (TOLD_S, PLAIN, "moss", "eb-thompson", "imed", "ossb", SPARSE_UCB)
ON_REAL = (SPARSE_UCB, UCB, "kl-ucb", PLAIN)
TAIL_RIVALS = ("imed", "moss")
LINEAR_EXPONENT = 0.9
AHEAD = ("best", "tied")


def real_catalogues(tables: Tables) -> Facts:
    bounds = tables["lower_bounds"]
    found = [_real(row, tables) for study in REAL for row in rows(bounds, study=study)]
    return {"policies": ON_REAL, "rows": found}


def _real(row: Row, tables: Tables) -> Facts:
    used = tables["items"], tables["standings"], tables["regret_by_phase"]
    items, standings, phases = (table[table.problem == row["problem"]] for table in used)
    margins = items["mean"] - row["threshold"]
    phases = phases[(phases.policy == SPARSE_UCB) & (phases.t <= standings.t.max())]
    final = phases[phases.t == phases.t.max()]
    in_turn = (final["mean"] / final["mean"].sum())[final.phase == "round-robin"].sum()
    return {
        "name": row["study"],
        "d": exact(row["d"]),
        "s": exact(row["s"]),
        "threshold": exact(row["threshold"]),
        "margin": words.roughly(margins[margins > 0].min()),
        "regime": row["regime"],
        "saving": words.percent(1 - row["lower_bound"] / row["lai_robbins"]),
        "horizon": rounds(standings.t.max()) if len(standings) else words.MISSING,
        "regrets": [estimate(last(standings, policy=policy)) for policy in ON_REAL],
        "in-turn": words.percent(in_turn) if in_turn else words.MISSING,
        "linear": _ends_linearly(phases.groupby("t")["mean"].sum()),
    }


def _ends_linearly(regret: "pd.Series[float]") -> bool:
    t, last_two = regret.index.to_numpy(float)[-2:], regret.to_numpy()[-2:]
    return len(t) == 2 and bool(last_two[1] > last_two[0] * (t[1] / t[0]) ** LINEAR_EXPONENT)


def leaderboard(tables: Tables) -> Facts:
    table = tables["standings"]
    best = rows(table, standing="best")
    return {
        "policies": SHOWN,
        "entrants": exact(table.policy[table.standing != "oracle"].nunique()),
        "count": exact(len(best)),
        "runs": words.distinct(map(exact, table.runs.agg(["min", "max"]))),
        "rows": [_standing(row, table[table.problem == row["problem"]]) for row in best],
        "records": [record for policy in (TOLD_S, PLAIN) if (record := _record(policy, table))],
        "lost": _losses(table),
        "tail": _tail(table),
        "slopes": _slopes(tables["leader_slopes"]),
        "knowing-s": _knowing_s(tables["ablation"], table),
        "wrong-s": _one_too_few(tables["wrong_s"]) if "wrong_s" in tables else None,
    }


def _name(row: Row) -> str:
    return str(row["study"]) if row["study"] in (SYNTHETIC, *REAL) else words.panel_name(row)


def _standing(best: Row, own: pd.DataFrame) -> Facts:
    entries = (last(own, policy=policy) for policy in SHOWN)
    return {
        "name": _name(best),
        "horizon": rounds(best["t"]),
        "best": best["policy"],
        "regret": estimate(best),
        "cells": [
            {
                "ratio": words.ratio(row, "over_best"),
                "ahead": bool(row and row["standing"] in AHEAD),
            }
            for row in entries
        ],
    }


def _record(policy: str, table: pd.DataFrame) -> Facts | None:
    own = table[table.policy == policy].sort_values("over_best")
    worst = last(own)
    return worst and {
        "policy": policy,
        "ahead": exact(int(own.standing.isin(AHEAD).sum())),
        "played": exact(len(own)),
        "worst": estimate(worst, "over_best"),
        "where": _name(worst),
    }


def _losses(table: pd.DataFrame) -> Facts | None:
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
        "clearly": [_name(row) for row in rows(clearly)],
    }


def _tail(table: pd.DataFrame) -> Facts | None:
    """The run of ours that lies farthest above its policy's mean."""
    ours = table[table.policy.isin([PLAIN, TOLD_S]) & (table["mean"] > 0)]
    row = last(ours.assign(times=ours.highest / ours["mean"]).sort_values("times"))
    if row is None:
        return None
    alike = table[(table.problem == row["problem"]) & (table.runs == row["runs"])]
    rivals = (rival for name in TAIL_RIVALS for rival in rows(alike, policy=name))
    return {
        "policy": row["policy"],
        "where": _name(row),
        "runs": exact(row["runs"]),
        "worst": exact(round(row["highest"])),
        "times": words.roughly(row["times"]),
        "rivals": [{"policy": r["policy"], "worst": exact(round(r["highest"]))} for r in rivals],
    }


def _slopes(slopes: pd.DataFrame) -> Facts | None:
    found = rows(slopes.dropna(subset="over_bound").sort_values("over_bound"), policy=TOLD_S)
    if not found:
        return None
    ends = words.distinct(estimate(row, "over_bound") for row in (found[0], found[-1]))
    return {"horizon": rounds(found[0]["horizon"]), "ends": ends}


def _knowing_s(ablation: pd.DataFrame, standings: pd.DataFrame) -> list[Facts]:
    """On each catalogue, at the longest horizon."""
    catalogues = standings[standings.study.isin([SYNTHETIC, *REAL])].drop_duplicates("problem")
    return [
        {
            "where": _name(about),
            "horizon": rounds(row["t"]),
            "ratio": words.ratio(row),
            "side": words.side(row, 1),
        }
        for about in rows(catalogues)
        if (row := last(ablation, problem=about["problem"], policy=TOLD_S, baseline=PLAIN))
    ]


def _one_too_few(table: pd.DataFrame) -> Facts | None:
    own = table[(table["name"] == TOLD_S) & (table.told_s == table.s - 1)]
    row = last(own[own.over_namesake_low > 1].sort_values("over_namesake"))
    return row and {
        "where": words.panel_name(row),
        "horizon": rounds(row["t"]),
        "ratio": estimate(row, "over_namesake"),
    }
