"""This module writes the sentences in a study's section of a page. study.html lays it out."""

from itertools import islice

import pandas as pd

from sparse_bandits._plots import catalogue_text
from sparse_bandits._plots.layout import UNUSED, Layout
from sparse_bandits._plots.numbers import MOST_ROWS
from sparse_bandits._studies.results import Results

CAVEAT = catalogue_text.CAVEAT
INTERVALS = (
    "Bands are pointwise 95% confidence intervals for the mean, often thinner than the line."
)
ASYMPTOTIC = "The lower bound is asymptotic, so regret may lie under it."
SUBJECTS = {
    "catalogue": "The items' rates from the best down, and mean regret. Of many policies it shows "
    "the best, the worst and two between; the table has all.",
    "curves": "Mean regret against the horizon, "
    "early in linear time (above) and in log time (below).",
    "sweep": "Mean regret at the horizon, against a key of the grid. "
    "A policy without that key is drawn as a horizontal line.",
    "ranking": "Mean regret at the horizon, a dot for each cell. The table gives intervals.",
    "heat map": "Mean regret at the horizon of each cell. The table gives intervals.",
}


def caption(layout: Layout) -> str:
    """Say what a study's figure shows, and what its bands are."""
    kind, bands = layout["kind"], layout["figure"]["bands"]
    one_scale = kind == "curves" and layout["figure"]["xscale"]
    subject = "Mean regret against the horizon." if one_scale else SUBJECTS[kind]
    if "bands" in UNUSED.get(kind, ()):
        return subject
    if isinstance(bands, str):
        return " ".join([subject, *[INTERVALS] * (bands == "interval"), ASYMPTOTIC])
    low, high = (f"{100 * level:g}%" for level in bands)
    return f"{subject} Bands run from the {low} to the {high} quantile of regret. {ASYMPTOTIC}"


def size(results: Results) -> str:
    """Say how many problems, arms, policies, runs and rounds a study has."""

    def span(values: "pd.Series[int]") -> str:
        return " to ".join(dict.fromkeys(f"{end:,}" for end in (values.min(), values.max())))

    cells = results.slopes
    return (
        f"Problems: {cells.problem.nunique():,}. Arms: {span(cells.d)}. Policies: "
        f"{cells.policy.nunique():,}. Runs: {span(cells.runs)}. Rounds: {span(cells.end)}."
    )


def findings(results: Results, study: str, layout: Layout) -> dict[str, list[str]]:
    """Return each finding about the study's catalogues, with the problems that share it."""
    problems: dict[str, list[str]] = {}
    for problem, rivals in islice(layout["catalogues"].items(), MOST_ROWS):
        text = catalogue_text.findings(results, study, problem, rivals)
        problems.setdefault(text, []).append(problem)
    return problems
