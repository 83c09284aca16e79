"""Theorem 1, its proof, and Appendix A."""

from pandas import DataFrame

from sparse_bandits._audit.cases import Cases, calculated, equal, estimated, true
from sparse_bandits._audit.claim import claim
from sparse_bandits._audit.claims._shared import PROBLEM, SURVEY, two_level


@claim(
    place="Theorem 1, (1)",
    says="If (d − s)/μ₁ > Σ Δᵢ/μᵢ², the lower bound is Σ max(1/2Δᵢ, Δᵢ/2μᵢ²).",
    test=f"{SURVEY} formula (1) equals the programme's value.",
)
def theorem_1_strong(survey: DataFrame) -> Cases:
    rows = survey.query("printed_regime == 'strong'")
    return equal(rows, PROBLEM, "formula (1)", rows.printed_lower_bound, rows.linprog)


@claim(
    place="Theorem 1, (2)",
    says="If the test fails, there is a k with (d − s)/μ₁ < Σ Δᵢ/μᵢ², summed from k to s.",
    test="Every problem of the survey that fails the theorem's test has such a k.",
    condition="the two sides of the test are not equal",
)
def theorem_1_k_exists(survey: DataFrame) -> tuple[Cases, Cases]:
    weak = survey.query("printed_regime == 'weak'")
    stated, unequal = (
        true(rows, PROBLEM, rows.highest_over_k.notna())
        for rows in (weak, weak[weak.test_margin.abs() > 1e-9])
    )
    return stated, unequal


@claim(
    place="Theorem 1, (2)",
    says="With any k that the theorem allows, formula (2) is a lower bound.",
    test=f"{SURVEY} formula (2) is at most the programme's value for every allowed k.",
    condition="k is the largest such index",
)
def theorem_1_weak(survey: DataFrame) -> tuple[Cases, Cases]:
    rows = survey.dropna(subset="highest_over_k")
    any_k, largest_k = (
        calculated(rows, PROBLEM, "formula (2)", value, most=rows.linprog)
        for value in (rows.highest_over_k, rows.printed_lower_bound)
    )
    return any_k, largest_k


@claim(
    place="Appendix A; Remark 1",
    says="Formulas (1) and (2) are the solution of the programme (6)-(9).",
    test=f"{SURVEY} they equal the programme's value, with the largest k.",
    correction="the test summed only over arms with μᵢ < Δᵢ",
)
def theorem_1_solves_programme(survey: DataFrame) -> tuple[Cases, Cases]:
    rows = survey.dropna(subset="printed_lower_bound")
    return (
        equal(rows, PROBLEM, "the formula", rows.printed_lower_bound, rows.linprog),
        equal(survey, PROBLEM, "the formula", survey.lower_bound, survey.linprog),
    )


@claim(
    place="Proof of Theorem 1; footnote 4",
    says="The programme (6)-(9) keeps some of the constraints of (4), so its value is no greater.",
    test=f"{SURVEY} solved as printed, it equals the programme of all changes of measure.",
    condition="the best arm is unique",
)
def programme_relaxes(survey: DataFrame) -> tuple[Cases, Cases]:
    stated, untied = (
        equal(rows, PROBLEM, "its value", rows.literal_programme, rows.whole_programme)
        for rows in (survey, survey.query("second < 1"))
    )
    return stated, untied


@claim(
    place="Section 3",
    says="Bad arms of negative mean need little change to the bound.",
    test=f"{SURVEY} with Σ 1/Δⱼ for (d − s)/μ₁, our closed form equals the programme's value "
    "when the bad means are −0.5, −1, and so on.",
)
def negative_means(survey: DataFrame) -> Cases:
    value, expected = survey.negative_closed_form, survey.negative_linprog
    return equal(survey, "{problem}, lowered", "the closed form", value, expected)


@claim(
    place="Theorem 1; Section 7",
    says="Under strong sparsity the lower bound is of order s log T, whatever d is.",
    test=f"{SURVEY} among two-level problems of the same μ, the bound over s − 1 is the same.",
)
def bound_free_of_d(survey: DataFrame) -> Cases:
    rows = two_level(survey).query("printed_regime == 'strong'")
    per_arm = rows.linprog / (rows.s - 1)
    smallest = per_arm.groupby(rows.mu).transform("first")
    return equal(rows, PROBLEM, "the bound per arm", per_arm, smallest)


@claim(
    place="Theorem 1",
    says="No uniformly efficient algorithm's regret grows more slowly than the bound.",
    test="On the six panels, the late slopes of UCB and SparseUCB are at least the bound.",
)
def theorem_1_in_simulation(long_slopes: DataFrame) -> Cases:
    name, bound = "{policy} on {problem}", long_slopes.lower_bound
    return estimated(long_slopes, name, "the slope", least=bound)
