"""The abstract and Section 1."""

import numpy as np
from pandas import DataFrame

from sparse_bandits._audit.cases import Cases, calculated, equal, true
from sparse_bandits._audit.claim import Cause, claim
from sparse_bandits._audit.claims._shared import (
    PROBLEM,
    SURVEY,
    WITHIN,
    highly_sparse,
    term_exponent_is,
    two_level,
)
from sparse_bandits._audit.roles import SPARSE_UCB, UCB


@claim(
    place="Abstract; Section 1",
    says="SparseUCB's regret scales with s instead of d.",
    test=f"At fixed s, the exponent of mean regret in d is {WITHIN} 0.",
    cause=Cause.UNSTATED,
    condition="only the log T term is counted",
)
def regret_free_of_d(term_exponents: DataFrame) -> tuple[Cases, Cases]:
    return (
        term_exponent_is(term_exponents, SPARSE_UCB, "whole", "d", 0),
        term_exponent_is(term_exponents, SPARSE_UCB, "log T", "d", 0),
    )


@claim(
    place="Section 1; blog",
    says="Without sparsity, regret is of order d log T.",
    test=f"At fixed s, the exponent of UCB's log T term in d is {WITHIN} 1.",
)
def ucb_linear_in_d(term_exponents: DataFrame) -> Cases:
    return term_exponent_is(term_exponents, UCB, "log T", "d", 1)


@claim(
    place="Section 1",
    says="Sparsity is useless when μₛ is arbitrarily close to 0.",
    test="With μₛ at most μ₁/1000, the programme's value is within 0.1% of Lai and Robbins's.",
)
def useless_near_zero(survey: DataFrame) -> Cases:
    rows = survey.query("weakest <= 0.001")
    return calculated(rows, PROBLEM, "their ratio", rows.linprog / rows.lai_robbins, least=0.999)


@claim(
    place="Section 1.1",
    says="With μ₁ = 1 and s − 1 arms of mean μ, sparsity is strong if d/s > Δ/μ² + 1.",
    test="Every such problem of the survey passes Theorem 1's test.",
)
def introduction_condition(survey: DataFrame) -> Cases:
    rows = highly_sparse(survey)
    return true(rows, PROBLEM, rows.printed_regime == "strong")


@claim(
    place="Section 1.1; blog",
    says="With s − 1 arms of mean μ and d/s > Δ/μ² + 1, regret over log T is asymptotically at "
    "least max(s/2Δ, sΔ/2μ²).",
    test=f"{SURVEY} this is at most the programme's value.",
    correction="s − 1 in the place of s",
)
def introduction_bound(survey: DataFrame) -> tuple[Cases, Cases]:
    rows = highly_sparse(survey)
    cost = np.maximum(1 / (2 * rows.gap), rows.gap / (2 * rows.mu**2))
    stated, corrected = (
        calculated(rows, PROBLEM, "the bound", arms * cost, most=rows.linprog)
        for arms in (rows.s, rows.s - 1)
    )
    return stated, corrected


@claim(
    place="Section 1.1",
    says="In the introduction's bound, each good arm costs 1/2Δ if μ ≥ 1/2.",
    test=f"{SURVEY} the programme's value over s − 1 equals 1/2Δ.",
)
def introduction_cost(survey: DataFrame) -> Cases:
    rows = two_level(survey).query("mu >= 0.5")
    return equal(rows, PROBLEM, "the cost", rows.linprog / (rows.s - 1), 1 / (2 * rows.gap))
