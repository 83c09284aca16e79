"""This module writes the advice on policies, from the leaderboard's standings."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from sparse_bandits._common.rounding import with_margin
from sparse_bandits._common.text import horizon_text
from sparse_bandits._paper.audit.question import SPARSE_UCB, UCB
from sparse_bandits._paper.audit.questions.variants import KL
from sparse_bandits._studies.standings import in_rows

OUR_POLICIES = ("ada-imed", "sparse-ada-imed", "sparse-imed")


def advice(standings: pd.DataFrame, panels: Iterable[str]) -> str:
    """Say which policies lead, among those that played every problem. `panels` are the paper's."""
    table = in_rows(standings).query("standing != 'oracle'")
    played = table.groupby("row").problem.transform("size")
    order = list(table.row[played == played.max()].unique())
    given_s = set(table.row[table.given_s])
    all_ours = set(table.row[table["name"].isin(OUR_POLICIES)])
    without_s = next((row for row in order if row not in given_s), order[0])
    rival = next((row for row in order if row not in all_ours), None)

    def scored(row: str) -> str:
        return f"{row} ({_score(table[table.row == row])})"

    horizons = " to ".join(dict.fromkeys(map(horizon_text, (table.t.min(), table.t.max()))))
    text = (
        f"We divide regret by the best policy's on each of {played.max()} problems, at T = "
        f"{horizons}, and take the geometric mean. On that average {scored(order[0])} does best"
    )
    text += "." if without_s == order[0] else f" if s is known, and {scored(without_s)} if not."
    if ours := sorted({order[0], without_s} & all_ours):
        text += f" {'Both are' if len(ours) > 1 else ours[0] + ' is'} ours and unproved"
        text += f"; the strongest rival is {scored(rival)}." if rival else "."
    return " ".join(
        [text, _largest(table), _papers_policies(table[table.problem.isin(panels)])]
    ).strip()


def _score(rows: pd.DataFrame) -> str:
    """Average the relative margins too. That errs on the wide side, as problems share rewards."""
    score = float(np.exp(np.log(rows.over_best).mean()))
    return with_margin(score, score * (rows.over_best_high / rows.over_best - 1).mean())


def _largest(table: pd.DataFrame) -> str:
    largest = table.problem.iloc[table.d.argmax()]
    rows = table[table.problem == largest].sort_values("mean", kind="stable")
    best, *others = rows.to_dict("records")
    text = f"With {best['d']:,} items, the most here, {best['policy']} is best"
    tied = [row["policy"] for row in others if row["standing"] == "tied"]
    return f"{text}, tied with {' and '.join(tied)}." if tied else f"{text}."


def _papers_policies(panels: pd.DataFrame) -> str:
    medians = panels.groupby("policy").over_best.median()
    if not {SPARSE_UCB, UCB, KL} <= set(medians.index):
        return ""
    return (
        f"On the paper's problems the median ratio is {medians[SPARSE_UCB]:.0f} for SparseUCB and "
        f"{medians[UCB]:.0f} for UCB, whose bonus is made for σ = 1, and {medians[KL]:.1f} for the "
        "paper's KL variant."
    )
