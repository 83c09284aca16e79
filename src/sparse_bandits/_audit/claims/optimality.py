"""Section 5.1."""

import pandas as pd
from pandas import DataFrame

from sparse_bandits._audit.cases import Cases, estimated, true
from sparse_bandits._audit.claim import claim
from sparse_bandits._audit.claims._shared import (
    EXPONENT_TOLERANCE,
    FLOOR,
    PROBLEM,
    WITHIN,
    exponent_is,
    term_exponent_is,
    within_rate,
)
from sparse_bandits._audit.panels import LONG_RUN
from sparse_bandits._audit.roles import SPARSE_UCB, UCB

PLACE = "Section 5.1"
# The second inequality, at the largest theta that a problem allows.
MANY_BAD_ARMS = "(d - s) / s > (1 - weakest) / weakest**2"


@claim(
    place="Section 5.1; abstract; Section 6",
    says="Under strong sparsity SparseUCB is optimal up to a universal constant.",
    test="On the strong panels and cells of the map, its late slope over the lower bound is at "
    "most 16/σ², the constant that Theorem 4 implies.",
)
def optimal_when_strong(long_slopes: DataFrame, map_slopes: DataFrame) -> Cases:
    rows = pd.concat([long_slopes, map_slopes], ignore_index=True)
    rows = rows[(rows.policy == SPARSE_UCB) & (rows.printed_regime == "strong")]
    ratios = rows.assign(mean=rows["mean"] / rows.lower_bound, se=rows.se / rows.lower_bound)
    return estimated(ratios, PROBLEM, "the ratio", most=16 / rows.sigma**2)


@claim(
    place=PLACE,
    says="Under strong sparsity SparseUCB's regret over log T is linear in s.",
    test=f"At fixed d, the exponent of its log T term in s − 1 is {WITHIN} 1.",
)
def slope_linear_in_s(term_exponents: DataFrame) -> Cases:
    return term_exponent_is(term_exponents, SPARSE_UCB, "log T", "s", 1)


@claim(
    place=PLACE,
    says="Where the two sides of Theorem 1's test are close, SparseUCB has the regret of UCB.",
    test="On cells of the map where they are within a factor 1.5, the two late slopes are within "
    "a factor 3, since constants are left out.",
)
def alike_at_boundary(map_ratios: DataFrame) -> Cases:
    rows = map_ratios[map_ratios.t == LONG_RUN]
    balance = (
        (rows.d - rows.s) / rows.best / ((rows.s - 1) * rows.gap / (rows.best - rows.gap) ** 2)
    )
    return estimated(rows[balance.between(1 / 1.5, 1.5)], PROBLEM, "their ratio", 1 / 3, 3)


@claim(
    place=PLACE,
    says="μₛ ≥ θμ₁ yields (d − s)/s > (1 − θ)/θ².",
    test="Every problem of the survey meets the second inequality with θ = μₛ/μ₁.",
)
def theta_yields(survey: DataFrame) -> Cases:
    rows = survey.query("weakest < 1")
    return true(rows, PROBLEM, rows.eval(MANY_BAD_ARMS))


@claim(
    place=PLACE,
    says="μₛ ≥ θμ₁ and (d − s)/s > (1 − θ)/θ² together make sparsity strong.",
    test="Every problem of the survey that meets both passes Theorem 1's test.",
)
def theta_makes_strong(survey: DataFrame) -> Cases:
    rows = survey.query(MANY_BAD_ARMS)
    return true(rows, PROBLEM, rows.printed_regime == "strong")


@claim(
    place="Section 5.1; Section 1",
    says="Over the class μₛ ≥ θμ₁, UCB's minimax regret is of order "
    "√(dT log T) × √(1 + θs/((1 − θ)d)).",
    test="At fixed s, its worst regret over the scales is at most 4 times that, and "
    f"its exponent in d is at least 1/2 less {EXPONENT_TOLERANCE}.",
)
def minimax_ucb(worst_regrets: DataFrame, worst_exponents: DataFrame) -> Cases:
    under_ceiling, _ = within_rate(worst_regrets.query("axis == 'd'"), UCB)
    exponents = worst_exponents[worst_exponents.policy == UCB].query("axis == 'd' and floor == 0")
    grows = estimated(exponents, "all scales", "the exponent", least=0.5 - EXPONENT_TOLERANCE)
    return pd.concat([under_ceiling, grows])


@claim(
    place=PLACE,
    says="SparseUCB's minimax regret is of order √(sT log T) × √((1 − θ)²/θ² + 1).",
    test="Its worst regret over the scales is at most 4 times that, the constant that Theorem 4's "
    "log T term gives.",
    condition=FLOOR,
)
def minimax_sparse_ucb(worst_regrets: DataFrame) -> tuple[Cases, Cases]:
    return within_rate(worst_regrets, SPARSE_UCB)


@claim(
    place="Section 5.1; Section 1",
    says="With SparseUCB the minimax regret depends on √s in the place of √d.",
    test=f"At fixed s, the exponent in d of its worst regret over the scales is {WITHIN} 0.",
    condition=FLOOR,
)
def minimax_free_of_d(worst_exponents: DataFrame) -> tuple[Cases, Cases]:
    own = worst_exponents[(worst_exponents.policy == SPARSE_UCB) & (worst_exponents.axis == "d")]
    return (
        exponent_is(own.query("floor == 0"), "all scales", 0),
        exponent_is(own.query("floor > 0"), "μ₁ ≥ {floor:g}", 0),
    )
