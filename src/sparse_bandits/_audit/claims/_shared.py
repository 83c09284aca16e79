"""Tolerances and kinds of check that several parts of the paper share."""

from pandas import DataFrame

from sparse_bandits._audit.cases import Cases, equal, estimated

PROBLEM = "{problem}"
SURVEY = "In the survey of small problems, to a relative 1e-6:"
FLOOR = "μ₁ is bounded below"
# Keeps the exponents 0, 1/2 and 1 well apart.
EXPONENT_TOLERANCE = 0.15
WITHIN = f"within {EXPONENT_TOLERANCE} of"


def exponent_is(rows: DataFrame, name: str, expected: float) -> Cases:
    least, most = expected - EXPONENT_TOLERANCE, expected + EXPONENT_TOLERANCE
    return estimated(rows, name, "the exponent", least, most)


def term_exponent_is(
    term_exponents: DataFrame, policy: str, term: str, axis: str, expected: float
) -> Cases:
    rows = term_exponents.set_index(["policy", "term", "axis"]).loc[[(policy, term, axis)]]
    name = "all of the regret" if term == "whole" else f"the {term} term"
    return exponent_is(rows.reset_index(), name, expected)


def within_rate(worst_regrets: DataFrame, policy: str) -> tuple[Cases, Cases]:
    """A policy's worst regrets against their ceiling, without and with the floor on mu_1."""
    own = worst_regrets[worst_regrets.policy == policy].drop_duplicates(["floor", "d", "s"])
    free, floored = (
        estimated(rows, PROBLEM, "the regret", most=rows.ceiling)
        for rows in (own.query("floor == 0"), own.query("floor > 0"))
    )
    return free, floored


def two_level(survey: DataFrame) -> DataFrame:
    """The introduction's problems, with mu_1 = 1, and what its condition wants d/s to exceed."""
    rows = survey.query("second == weakest and weakest < 1")
    mu, gap = rows.weakest, 1 - rows.weakest
    return rows.assign(mu=mu, gap=gap, least_ratio=gap / mu**2 + 1)


def highly_sparse(survey: DataFrame) -> DataFrame:
    return two_level(survey).query("d / s > least_ratio")


def never(rows: DataFrame, unit: str) -> Cases:
    """The rows' `count` adds up to 0. Without `chances` that would show nothing."""
    total = rows[["chances", "count"]].sum().to_frame().T.query("chances > 0")
    return equal(total, "in {chances:,} " + unit, "the number of exceptions", total["count"], 0)


def event_never(events: DataFrame, event: str, unit: str) -> Cases:
    return never(events[events.event == event], unit)
