"""This module writes the outcome, for the README, the front page and the article.

The verdicts decide which sentences appear, and the evidence gives every number in them.
"""

from collections.abc import Callable
from math import floor
from textwrap import fill
from typing import Any, NamedTuple

import pandas as pd

from sparse_bandits._common.rounding import exact, to_precision
from sparse_bandits._common.text import horizon_text
from sparse_bandits._paper.audit.claim import Severity, Source
from sparse_bandits._paper.audit.question import SPARSE_UCB, UCB
from sparse_bandits._paper.audit.verdicts import FAILING, SUPPORTED
from sparse_bandits._paper.figures.findings import PICTURES, SECTION_6_1, Tables
from sparse_bandits._studies.standings import in_rows

# A run has an outcome only if it answers these questions.
QUESTIONS = {
    "additive",
    "asymptotics",
    "leaderboard",
    "minimax",
    "regimes",
    "scaling",
    "sensitivity",
}
OUR_POLICIES = ("ada-imed", "sparse-ada-imed", "sparse-imed")
PAPER_PANEL_S = 12
LINE_WIDTH = 110


class Row(NamedTuple):
    kind: str
    id: str
    title: str
    text: str
    claims: str = ""
    picture: str = ""
    alt: str = ""


# Each main result has the claims that must all be supported, a title and a text.
MAIN_RESULTS = {
    "lower-bound": (
        ["theorem-1-strong", "theorem-1-weak"],
        "The lower bound",
        "Theorem 1 is a valid bound, and exact where it calls sparsity strong.",
    ),
    "upper-bound": (
        ["theorem-2", "regret-free-of-d"],
        "The upper bound",
        "SparseUCB's log T term grows with s, and not with d.",
    ),
    "optimality": (
        ["optimal-when-strong", "abstract-bound", "abstract-tight"],
        "Optimality",
        "Under strong sparsity the two agree up to a constant factor.",
    ),
}


def outcome_table(tables: Tables, folder: str) -> pd.DataFrame:
    """Build the outcome from the evidence, `claims` and `standings`. `folder` has its pictures."""
    claims = tables["claims"].set_index("id")
    replicated = [
        Row("replicated", name, title, text, " ".join(ids))
        for name, (ids, title, text) in MAIN_RESULTS.items()
        if (claims.verdict[ids] == SUPPORTED).all()
    ]
    major = [
        Row("major", name, title, text(tables), name, f"{folder}/{name}.png", PICTURES[name].alt)
        for name, (title, text) in FINDINGS.items()
        if claims.verdict[name] in FAILING
    ]
    rows = [_summary(claims, len(replicated)), *replicated, *major, _advice(tables["standings"])]
    return pd.DataFrame(rows)


def outcome_markdown(outcome: pd.DataFrame) -> str:
    headings = {"replicated": "What replicated:\n\n", "major": "What did not:\n\n"}
    blocks = []
    for kind, rows in outcome.groupby("kind", sort=False):
        items = []
        for number, row in enumerate(rows.itertuples(), 1):
            mark = {"replicated": "- ", "major": f"{number}. "}.get(str(kind), "")
            text, indent = f"{mark}**{row.title}.** {row.text}", " " * len(mark)
            items.append(fill(text, LINE_WIDTH, subsequent_indent=indent, break_on_hyphens=False))
        blocks.append(headings.get(str(kind), "") + "\n".join(items))
    return "\n\n".join(blocks) + "\n"


def _summary(claims: pd.DataFrame, replicated: int) -> Row:
    major = claims.source[claims.severity == Severity.MAJOR]
    theirs, ours = ((major == source).sum() for source in (Source.PAPER, Source.OURS))
    title = (
        "The paper's main results replicate"
        if replicated == len(MAIN_RESULTS)
        else f"This run confirms {replicated} of the paper's {len(MAIN_RESULTS)} main results"
    )
    text = (
        f"{_in_words(theirs).capitalize()} of its conclusions "
        f"{'does' if theirs == 1 else 'do'} not hold as stated."
        if theirs
        else "No conclusion of it is found to fail."
    )
    if not set(major.index) <= set(FINDINGS):
        text += " Only the claims table lists them all."
    if ours:
        text += f" By a criterion of our own, we add {_in_words(ours)} caution for practice."
    return Row("summary", "outcome", title, text)


def _advice(standings: pd.DataFrame) -> Row:
    """Say which policies lead the leaderboard, among those that played every problem."""
    table = in_rows(standings).query("standing != 'oracle'")
    played = table.groupby("row").problem.transform("size")
    order = list(table.row[played == played.max()].unique())
    given_s = set(table.row[table.given_s])
    all_ours = set(table.row[table["name"].isin(OUR_POLICIES)])
    without_s = next((row for row in order if row not in given_s), order[0])
    rival = next((row for row in order if row not in all_ours), None)
    horizons = " to ".join(dict.fromkeys(map(horizon_text, (table.t.min(), table.t.max()))))
    text = f"Over {_in_words(played.max())} problems at T = {horizons}, {order[0]} does best"
    text += "." if without_s == order[0] else f" if s is known, and {without_s} if it is not."
    if ours := sorted({order[0], without_s} & all_ours):
        text += f" {'Both are' if len(ours) > 1 else ours[0] + ' is'} ours and unproved"
        text += f"; the strongest rival is {rival}." if rival else "."
    least = table.over_best_low[table.policy == SPARSE_UCB].min()
    if least >= 2:
        text += f" SparseUCB has over {floor(least)} times the best policy's regret on each."
    return Row("advice", "advice", "Which policy to use", text)


def _estimate(rows: pd.DataFrame) -> str:
    first = rows.iloc[0]
    return to_precision(first["mean"], first.low, first.high)


def _horizon(t: Any) -> str:
    return f"T = {horizon_text(int(t))}"


def _in_words(count: int) -> str:
    words = "no one two three four five six seven eight nine ten".split()  # noqa: SIM905
    return words[count] if count < len(words) else str(count)


def _minimax(tables: Tables) -> str:
    rows = tables["worst_exponents"].query("axis == 'd' and floor == 0")
    return (
        "The paper has worst-case regret shrink from √d to √s, but with small means SparseUCB's "
        f"still grows as d to the power {_estimate(rows[rows.policy == SPARSE_UCB])}."
    )


def _never_overtakes(tables: Tables) -> str:
    slopes = tables["long_slopes"].query(f"{SECTION_6_1} and gap == 0.7")
    expected = "With faint good arms the paper expects UCB to lose in the end, but"
    if slopes.empty:
        return f"{expected} its regret grows more slowly than SparseUCB's."
    ours, theirs = (_estimate(slopes[slopes.policy == policy]) for policy in (SPARSE_UCB, UCB))
    return (
        f"{expected} at {_horizon(slopes.horizon.iloc[0])} its regret grows as {theirs} log T, "
        f"and SparseUCB's as {ours} log T."
    )


def _lower_regret(tables: Tables) -> str:
    rows = PICTURES["lower-regret-when-strong"].rows(tables)
    behind, last = rows.t[rows.low > 1], rows[rows.t == rows.t.max()]
    early = f"can trail UCB at {_horizon(behind.max())}, and " if len(behind) else ""
    ratios = " and ".join(map(_share, last.sort_values("mean", kind="stable").itertuples()))
    return (
        f"In Figure 3's strongly sparse panels SparseUCB {early}has {ratios} of UCB's regret at "
        f"{_horizon(last.t.max())}; the paper's own horizon is unknown."
    )


def _share(row: Any) -> str:
    """Format a ratio to two decimals, or fewer if its error is larger."""
    margin = max(row.high - row.mean, 0.01)
    return to_precision(row.mean, row.mean - margin, row.mean + margin)


def _short_of_program(tables: Tables) -> str:
    (row,) = tables["boundaries"].query(f"s == {PAPER_PANEL_S}").to_dict("records")
    return (
        "The bound stays valid, but can fall short of the linear program that it is said to "
        f"solve: {exact(row['printed_lower_bound'])} against {exact(row['linprog'])} in Figure 4 "
        f"at s = {PAPER_PANEL_S}."
    )


def _catalogue(tables: Tables) -> str:
    rows = tables["catalogue_ratios"].query("t == horizon").nlargest(1, "low")
    first = rows.iloc[0]
    return (
        f"With {first.s} good items among {first.d:,}, the cost of finding them is not paid back: "
        f"SparseUCB has {_estimate(rows)} times UCB's regret at {_horizon(first.t)}."
    )


FINDINGS: dict[str, tuple[str, Callable[[Tables], str]]] = {
    "minimax-free-of-d": ("No gain in the worst case", _minimax),
    "ucb-eventually-worse": ("UCB is not eventually worse", _never_overtakes),
    "lower-regret-when-strong": ('"Much lower regret" did not replicate', _lower_regret),
    "theorem-1-solves-programme": ("Theorem 1 is not always tight", _short_of_program),
    "ahead-on-catalogue": ("Behind UCB on a catalogue (our criterion)", _catalogue),
}
