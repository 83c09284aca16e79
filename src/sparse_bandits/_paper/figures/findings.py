"""This module draws a small picture of each major finding, and selects the rows that it shows."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, NullLocator

from sparse_bandits._paper.audit.question import PAPER_C, SPARSE_UCB, UCB
from sparse_bandits._paper.audit.questions.minimax import CONSTANT
from sparse_bandits._plots import parts, style

Tables = Mapping[str, pd.DataFrame]
SIZE = (2.7, 2.0)  # inches, so that the text reads when four stand in a row
ESTIMATE = ["runs", "mean", "low", "high"]
SECTION_6_1 = "d == 15 and s == 7 and best == 0.9"


class Picture(NamedTuple):
    rows: Callable[[Tables], pd.DataFrame]
    plot: Callable[[Axes, pd.DataFrame], None]
    alt: str

    def draw(self, rows: pd.DataFrame) -> Figure:
        figure = Figure(figsize=SIZE)
        self.fill(figure.add_subplot(), rows)
        return figure

    def fill(self, axes: Axes, rows: pd.DataFrame) -> None:
        if rows.empty:
            axes.set(title="This run lacks these problems", xticks=[], yticks=[])
        else:
            self.plot(axes, rows)
            axes.legend(handlelength=1.8, borderaxespad=0.1, labelspacing=0.25)


def _worst_rows(tables: Tables) -> pd.DataFrame:
    rows = tables["worst_regrets"].query("axis == 'd' and floor == 0")
    return rows.loc[rows.policy == SPARSE_UCB, ["d", "s", "t", "ceiling", *ESTIMATE]]


def _worst_plot(axes: Axes, rows: pd.DataFrame) -> None:
    parts.points(axes, rows.d, rows, SPARSE_UCB)
    axes.plot(rows.d, rows.ceiling, label=f"{CONSTANT} × the claimed rate", **parts.UPPER_BOUND)
    axes.set(xscale="log", xlabel=f"$d$, with $s$ = {rows.s.iloc[0]}", ylabel="worst regret")
    axes.set_xticks(rows.d, rows.d.astype(str))
    axes.xaxis.set_minor_locator(NullLocator())
    _in_thousands(axes, 1.25 * max(rows.high.max(), rows.ceiling.max()))


def _first_problem(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.loc[rows.problem.isin(rows.problem[:1]), ["problem", "policy", "t", *ESTIMATE]]


def _curves_plot(axes: Axes, rows: pd.DataFrame) -> None:
    for policy in (SPARSE_UCB, UCB):
        own = rows[rows.policy == policy]
        parts.band(axes, own.t, own, policy)
    _against_horizon(axes, rows)
    axes.set_ylabel("regret")
    _in_thousands(axes, 1.4 * rows.high.max())


def _ratio_rows(tables: Tables) -> pd.DataFrame:
    rows = tables["setting_ratios"].query(f"{SECTION_6_1} and gap in [0.25, 0.1] and t <= horizon")
    least_noise = rows.query(f"c == {PAPER_C} and sigma == sigma.min()")
    return least_noise[["gap", "sigma", "c", "t", *ESTIMATE]]


def _ratio_plot(axes: Axes, rows: pd.DataFrame) -> None:
    looks: list[dict[str, Any]] = [{"color": style.VERMILION}, {"color": "#661100", "ls": "-."}]
    for (gap, own), look in zip(rows.groupby("gap", sort=False), looks, strict=False):
        style.band(axes, own.t, own, **look, label=rf"SparseUCB, $\Delta_s$ = {gap}")
    axes.axhline(1, **style.PAPER_POLICIES[UCB])
    _against_horizon(axes, rows)
    axes.set(ylabel="regret over UCB's", ylim=(0, 1.25 * rows.high.max()))


def _bound_plot(axes: Axes, rows: pd.DataFrame) -> None:
    axes.plot(rows.s, rows.linprog, ".-", color="black", label="solution")
    axes.plot(rows.s, rows.printed_lower_bound, "x", color=style.PURPLE, label="Theorem 1")
    axes.set(xlabel=f"$s$, with $d$ = {rows.d.iloc[0]}", ylabel="lower bound", ylim=(0, None))
    axes.set_xticks(rows.s[::2])


def _against_horizon(axes: Axes, rows: pd.DataFrame) -> None:
    parts.log_time(axes, rows.t.min(), rows.t.max())
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set_xlabel("horizon $T$")


def _in_thousands(axes: Axes, top: float) -> None:
    axes.set_ylim(0, top)
    axes.yaxis.set_major_formatter(lambda y, _: f"{y / 1000:g}k" if y else "0")


PICTURES = {
    "minimax-free-of-d": Picture(
        _worst_rows,
        _worst_plot,
        "SparseUCB's worst regret against the number of arms d, beside the claimed rate, "
        "which does not depend on d.",
    ),
    "ucb-eventually-worse": Picture(
        lambda tables: _first_problem(tables["long_curves"].query(f"{SECTION_6_1} and gap == 0.7")),
        _curves_plot,
        "The mean regret of SparseUCB and of UCB against the horizon, at a gap of 0.7.",
    ),
    "lower-regret-when-strong": Picture(
        _ratio_rows,
        _ratio_plot,
        "SparseUCB's regret over UCB's against the horizon, at gaps of 0.25 and 0.1.",
    ),
    "theorem-1-solves-programme": Picture(
        lambda tables: tables["boundaries"][["d", "s", "gap", "printed_lower_bound", "linprog"]],
        _bound_plot,
        "Theorem 1's formula and the value of its linear program, against the number s of "
        "good arms.",
    ),
    "ahead-on-catalogue": Picture(
        lambda tables: _first_problem(tables["catalogue_regrets"]),
        _curves_plot,
        "The mean regret of SparseUCB and of UCB against the horizon, on the first catalogue.",
    ),
}
