"""How do SparseUCB's pulls in each phase compare with the bounds of the lemmas?"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure, SubFigure

from sparse_bandits._engine.policy import policy
from sparse_bandits._paper.audit import mutants
from sparse_bandits._paper.audit.control import Control, Tables
from sparse_bandits._paper.audit.experiments import Experiment, Row
from sparse_bandits._paper.audit.question import (
    CONTROL_RUNS,
    SPARSE_UCB,
    Question,
    bad_means_of_0,
    one_horizon,
)
from sparse_bandits._plots import parts, style
from sparse_bandits._plots.titles import split_titles
from sparse_bandits._studies.estimates import estimate
from sparse_bandits._studies.grid import Study
from sparse_bandits._theory import upper
from sparse_bandits._theory.lower import suboptimal_good_arms
from sparse_bandits._theory.problem import Problem, excesses, good_arms

# The UCB phase rarely runs without the best arm in K: a bad arm must be lucky in the first few
# rounds (the opening). This problem makes that about as likely as it can be.
OPENING, OPENING_ROUNDS, OPENINGS_PER_RUN = Problem([2.5, 2.4, 0, 0], sigma=1), 200, 50
OPENING_LABEL = (
    f"means=({' '.join(f'{mean:g}' for mean in OPENING.means)}), sigma={OPENING.sigma:g}"
)

MOST_ROUNDS, MOST_ARMS = 10**6, 100
PANELS = 6
TIMELINES = 2
LEMMAS = {"R": "1 and 7", "F": "2 and 8", "U": "3 and 9", "V": "4 and 10", "A": "5 and 11"}


def few_enough_to_trace(study: Study) -> dict[str, bool]:
    small = max(study.horizons) <= MOST_ROUNDS and max(p.d for p in study.problems) <= MOST_ARMS
    return {f"at most {MOST_ROUNDS:,} rounds and {MOST_ARMS} arms": small}


def measure(experiments: list[Experiment], traced: Tables) -> Tables:
    pulls, events, lemmas = traced["traced_pulls"], traced["traced_events"], []
    for experiment in experiments:
        about, t = experiment.about, experiment.horizon
        rows = _lemmas(experiment.problem, t, pulls[pulls.problem == about["problem"]])
        lemmas += [about | {"t": t} | row for row in rows]
    totals = events.groupby(["problem", "event"], sort=False)[["chances", "count"]].sum()
    tables = {"lemmas": pd.DataFrame(lemmas), "events": totals.reset_index()}
    runs = OPENINGS_PER_RUN * len(experiments[0].runs(SPARSE_UCB).pulls)
    return traced | tables | _openings(experiments, OPENING.s, runs)


def _openings(experiments: list[Experiment], given_s: int, runs: int) -> Tables:
    """Measure the UCB rounds without the best arm in K, over many short runs."""
    short_runs = mutants.Mutant(OPENING, policy(SPARSE_UCB, s=given_s), OPENING_ROUNDS, runs)
    regrets, counts = np.zeros(runs), np.zeros(2, int)
    for run, trace in enumerate(short_runs.traces(experiments[0].seed)):
        if (trace.ucb & ~trace.best_in_K).any():
            regrets[run] = (trace.pulls().V * OPENING.gaps)[good_arms(OPENING)].sum()
            counts += trace.events().set_index("event").loc["no_bad_arm_in_K"].to_numpy()
    about = {
        "problem": OPENING_LABEL,
        "t": OPENING_ROUNDS,
        "runs_with_V": np.count_nonzero(regrets),
        "bound": upper.regret_without_best_arm(OPENING),
    }
    events = {"chances": counts[0], "count": counts[1]}
    return {"openings": pd.DataFrame([about | estimate(regrets) | events])}


def _measure_mutant(control: Control, experiments: list[Experiment]) -> Tables:
    mutant = mutants.MUTANTS[control]()
    counts = [(trace.pulls(), trace.events()) for trace in mutant.traces(experiments[0].seed)]
    pulls, events = (pd.concat(tables) for tables in zip(*counts, strict=True))
    tables = {
        "lemmas": pd.DataFrame(_lemmas(mutant.problem, mutant.horizon, pulls)),
        "events": events.groupby("event", sort=False, as_index=False).sum(),
    }
    return {name: table.assign(problem="the control") for name, table in tables.items()}


def _lemmas(problem: Problem, horizon: int, pulls: pd.DataFrame) -> Iterator[Row]:
    counts = {name: pulls[name].to_numpy(float).reshape(-1, problem.d) for name in "RFUVA"}
    good, bad = np.flatnonzero(good_arms(problem)), np.flatnonzero(~good_arms(problem))
    rivals = np.sort(suboptimal_good_arms(problem))
    for quantity, arms, bounds in (
        ("R", np.arange(problem.d), upper.round_robins(problem)),
        ("F", good, upper.force_log_pulls(excesses(problem)[good], horizon)),
        ("U", rivals, upper.ucb_pulls(problem.gaps[rivals], horizon)),
        ("A", bad, upper.ACTIVE_BAD_PULLS),
    ):
        for arm, bound in np.broadcast(arms, bounds):
            about = {"quantity": quantity, "arms": f"arm {arm}", "bound": bound}
            yield about | estimate(counts[quantity][:, arm])
    if len(rivals):
        about = {"quantity": "V", "arms": "good arms"}
        regret = counts["V"][:, good] @ problem.gaps[good]
        yield about | {"bound": upper.regret_without_best_arm(problem)} | estimate(regret)


def draw(regret_by_phase: pd.DataFrame, timeline: pd.DataFrame, lemmas: pd.DataFrame) -> Figure:
    sparse_ucb = regret_by_phase[regret_by_phase.policy == SPARSE_UCB]
    panels = sparse_ucb[sparse_ucb.sigma == sparse_ucb.sigma.iloc[0]].drop_duplicates("problem")
    problems, (_, titles) = list(panels.problem[:PANELS]), split_titles(panels.point[:PANELS])
    figure = Figure(figsize=(style.WIDTH, 8.4))
    blocks = figure.subfigures(3, 1, squeeze=False, height_ratios=[4.2, 1.7, 2.5])
    top, middle, bottom = blocks.flat

    phases, colours = list(style.PHASE_COLOURS), list(style.PHASE_COLOURS.values())
    for axes, problem in zip(parts.panel_axes(top, titles), problems, strict=True):
        layers = sparse_ucb[sparse_ucb.problem == problem].pivot_table("mean", "t", "phase")[phases]
        axes.stackplot(layers.index, layers.T, colors=colours, labels=phases, ec="black", lw=0.4)
        parts.log_time(axes, 10, sparse_ucb.t.max())
    heading = rf"(a) SparseUCB's mean regret by phase, $\sigma$ = {sparse_ucb.sigma.iloc[0]:g}"
    top.suptitle(heading, fontsize="medium")
    top.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=len(phases))
    _timelines(middle, timeline, dict(zip(problems[:TIMELINES], titles, strict=False)))
    _lemma_panel(bottom, lemmas)
    return figure


def _timelines(figure: SubFigure, timeline: pd.DataFrame, titles: dict[str, str]) -> None:
    figure.suptitle("(b) The phase of run 0 in each round", fontsize="medium")
    row = figure.subplots(1, len(titles), sharey=True, squeeze=False)[0]
    for axes, (problem, title) in zip(row, titles.items(), strict=True):
        intervals = timeline[timeline.problem == problem]
        for lane, (phase, colour) in enumerate(style.PHASE_COLOURS.items()):
            first, last = intervals.loc[intervals.phase == phase, ["first", "last"]].to_numpy().T
            spans = list(zip(first, last - first + 1, strict=True))
            # The outline keeps an interval of one round visible.
            axes.broken_barh(spans, (lane - 0.4, 0.8), fc=colour, ec=colour, lw=0.3)
        axes.set_yticks(range(len(style.PHASE_COLOURS)), list(style.PHASE_COLOURS))
        parts.log_time(axes, 1, intervals["last"].max())
        axes.set(title=title, xlabel="$t$")


def _lemma_panel(figure: SubFigure, lemmas: pd.DataFrame) -> None:
    figure.suptitle("(c) Each lemma's quantity over its bound, by problem", fontsize="medium")
    axes = figure.add_subplot(ylabel="share of the bound", xlim=(-0.5, len(LEMMAS) - 0.5))
    shares = lemmas.assign(**{key: lemmas[key] / lemmas.bound for key in ("mean", "low", "high")})
    highest = shares.loc[shares.groupby(["problem", "quantity"], sort=False)["mean"].idxmax()]
    problems = list(highest.problem.unique())
    offsets = dict(zip(problems, np.linspace(-0.35, 0.35, len(problems)), strict=True))
    styles = zip("os^vD", (style.VERMILION, style.GREEN, *style.OTHER_COLOURS), strict=False)
    for (sigma, rows), (marker, colour) in zip(highest.groupby("sigma"), styles, strict=False):
        x = rows.quantity.map(list(LEMMAS).index) + rows.problem.map(offsets)
        axes.vlines(x, rows.low, rows.high, color=colour, lw=0.8)
        axes.plot(x, rows["mean"], marker, ms=3, color=colour, label=rf"$\sigma$ = {sigma:g}")
    axes.axhline(1, label="the bound", **parts.UPPER_BOUND)
    axes.set_xticks(range(len(LEMMAS)), [f"${name}$\nLemmas {n}" for name, n in LEMMAS.items()])
    figure.legend(loc="outside lower center", ncols=4)


QUESTION = Question(
    tables=("lemmas", "events", "openings"),
    measure=measure,
    policies=(SPARSE_UCB,),
    needs=(one_horizon, bad_means_of_0, few_enough_to_trace),
    controls={control: partial(_measure_mutant, control) for control in mutants.MUTANTS}
    | {
        mutants.TOO_FEW: lambda experiments: _openings(
            experiments, OPENING.s - 1, 10 * CONTROL_RUNS
        )
    },
    controlled=("lemmas", "events", "openings"),
    traced=True,
    draw=draw,
    caption="SparseUCB's phases, from runs traced round by round. In (c) a point is one problem's "
    "mean, for the arm that comes nearest to the bound, with its 95% interval.",
)
