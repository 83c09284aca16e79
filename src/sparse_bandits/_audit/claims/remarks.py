"""The remarks that compare Theorem 1 with the bound of Lai and Robbins."""

from pandas import DataFrame

from sparse_bandits._audit.cases import Cases, calculated, equal, true
from sparse_bandits._audit.claim import Cause, claim
from sparse_bandits._audit.claims._shared import PROBLEM, SURVEY

PLACE = "Remarks on Theorem 1"
# The remark's Delta_s / mu_s² > (d - s) / mu_1, beyond rounding.
FAINT = "(1 - weakest) / weakest**2 > d - s + 1e-9"


@claim(
    place=PLACE,
    says="Theorem 1's bound is at most that of Lai and Robbins.",
    test=f"{SURVEY} formulas (1) and (2) are at most Σ 1/2Δᵢ over all suboptimal arms.",
)
def below_lai_robbins(survey: DataFrame) -> Cases:
    rows = survey.dropna(subset="printed_lower_bound")
    return calculated(rows, PROBLEM, "the bound", rows.printed_lower_bound, most=rows.lai_robbins)


@claim(
    place=f"{PLACE}, first chain",
    says="Σ 1/2Δᵢ over the good arms, plus (d − s)/μ₁, is the bound of Lai and Robbins.",
    test=f"{SURVEY} the two are equal.",
    cause=Cause.COPY,
    correction="(d − s)/2μ₁",
)
def first_chain(survey: DataFrame) -> tuple[Cases, Cases]:
    good, bad = survey.first_chain_good_part, survey.d - survey.s
    return (
        equal(survey, PROBLEM, "the sum", good + bad, survey.lai_robbins),
        equal(survey, PROBLEM, "the sum", good + bad / 2, survey.lai_robbins),
    )


@claim(
    place=f"{PLACE}, second chain",
    says="Formula (2) is the bound of Lai and Robbins less the two terms shown.",
    test=f"{SURVEY} the two sides are equal.",
)
def second_chain(survey: DataFrame) -> Cases:
    rows = survey.dropna(subset="second_chain")
    return equal(rows, PROBLEM, "the right side", rows.second_chain, rows.printed_lower_bound)


@claim(
    place=PLACE,
    says="If Δₛ/μₛ² > (d − s)/μ₁, the bound is that of Lai and Robbins: sparsity is irrelevant.",
    test=f"{SURVEY} the programme's value then equals the bound of Lai and Robbins.",
    correction="a shortfall of (d − s)/2μ₁ × min(1, μₛ²/Δₛ²)",
)
def bounds_match(survey: DataFrame) -> tuple[Cases, Cases]:
    rows = survey.query(FAINT)
    share = (rows.weakest / (1 - rows.weakest)).clip(upper=1) ** 2
    corrected = rows.lai_robbins - (rows.d - rows.s) / 2 * share
    return (
        equal(rows, PROBLEM, "the bound", rows.linprog, rows.lai_robbins),
        equal(rows, PROBLEM, "the bound", rows.linprog, corrected),
    )


@claim(
    place=PLACE,
    says="Δₛ/μₛ² > (d − s)/μ₁ says that μₛ/μ₁ is under (√(1 + 4(d − s)) − 1)/2(d − s).",
    test="The two conditions agree on every problem of the survey, equality aside.",
)
def irrelevance_threshold(survey: DataFrame) -> Cases:
    bad = survey.d - survey.s
    under = survey.weakest < ((1 + 4 * bad) ** 0.5 - 1) / (2 * bad) - 1e-9
    return true(survey, PROBLEM, under == survey.eval(FAINT))
