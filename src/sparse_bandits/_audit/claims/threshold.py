"""Theorem 3, in Appendix B: the learner knows the threshold mu_s - epsilon."""

from pandas import DataFrame

from sparse_bandits._audit.cases import Cases, calculated, equal, true
from sparse_bandits._audit.claim import Cause, claim
from sparse_bandits._audit.claims._shared import PROBLEM


@claim(
    place="Theorem 3",
    says="Theorem 3's two formulas are lower bounds for a known threshold μₛ − ε.",
    test="At each ε of the study, with the test summed over the good arms and the largest k, "
    "the formula is at most the programme's value, to a relative 1e-6.",
    reads_runs=False,
)
def theorem_3(threshold_slopes: DataFrame) -> Cases:
    rows = threshold_slopes.dropna(subset="printed_lower_bound")
    return calculated(rows, PROBLEM, "the formula", rows.printed_lower_bound, most=rows.linprog)


@claim(
    place="Theorem 3",
    says="When Theorem 3's test is passed, its first formula is the exact bound.",
    test="At each such ε of the study, the formula equals the programme's value, "
    "to a relative 1e-6.",
    reads_runs=False,
)
def theorem_3_strong(threshold_slopes: DataFrame) -> Cases:
    rows = threshold_slopes.query("printed_regime == 'strong'")
    return equal(rows, PROBLEM, "the formula", rows.printed_lower_bound, rows.linprog)


@claim(
    place="Theorem 3; Section 6.1, which cites it as a Corollary 1",
    says="At ε = μₛ the theorem, whose test sums over all d arms, is Theorem 1.",
    test="The two tests agree on every problem of the survey.",
    cause=Cause.COPY,
    correction="the sum over the s good arms",
)
def theorem_3_reduces(survey: DataFrame) -> tuple[Cases, Cases]:
    strong = survey.printed_regime == "strong"
    return (
        true(survey, PROBLEM, (survey.margin_over_all_arms > 1e-9) == strong),
        true(survey, PROBLEM, (survey.test_margin > 1e-9) == strong),
    )


@claim(
    place="Appendix B",
    says="Every sparse problem is in the class μₛ₊₁ > μₛ − ε, with ε = μₛ.",
    test="Every problem of the survey meets that inequality.",
    correction="the inequality reversed",
)
def theorem_3_class(survey: DataFrame) -> tuple[Cases, Cases]:
    above = survey.highest_bad_mean > 0
    return true(survey, PROBLEM, above), true(survey, PROBLEM, ~above)
