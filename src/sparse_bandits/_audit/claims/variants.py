"""Section 5.2. It defines none of its variants in full: docs/policies.md has our readings."""

from pandas import DataFrame

from sparse_bandits._audit.cases import Cases, calculated, estimated
from sparse_bandits._audit.claim import claim
from sparse_bandits._audit.claims._shared import FLOOR, PROBLEM, within_rate
from sparse_bandits._audit.roles import SPARSE_MOSS

PLACE = "Section 5.2"
# Slopes converge slowly.
SLOPE_MARGIN = 1.25
SHRINKING = 10
CORRECTION = "1/KL(μᵢ, 0) as the second term"


def _at_most(variants: DataFrame, measure: str, quantity: str, factor: float = 1) -> Cases:
    rows = variants[variants.measure == measure]
    return estimated(rows, "{policy} on {problem}", quantity, most=factor * rows.limit)


@claim(
    place=PLACE,
    says="UCB2, improved UCB, explore-then-commit or MOSS could take UCB's place in SparseUCB.",
    test="On the six panels, with each of them, mean regret is within Theorem 4's corrected bound "
    "at the leaderboard's horizon. That bound is loose, and one horizon says nothing of rates.",
)
def other_inner_rules(variants: DataFrame) -> Cases:
    return _at_most(variants, "regret", "the regret")


@claim(
    place=PLACE,
    says="With the threshold 2√(log(T/N)/N), regret is of order "
    "Σ log(TΔᵢ²)/Δᵢ + log(Tμᵢ²) Δᵢ/μᵢ², additive terms aside.",
    test="On the six panels, regret outside round-robins is at most 16 times that, "
    "Theorem 4's constant.",
)
def known_horizon(variants: DataFrame) -> Cases:
    return _at_most(variants, "regret after round-robins", "the regret", 16)


@claim(
    place=PLACE,
    says="With that threshold, minimax regret is of order √(sTq log(sq)), "
    "where q = (1 − θ)²/θ² + 1.",
    test="The worst regret over the scales is at most 4 times that, as for SparseUCB.",
    condition=FLOOR,
)
def known_horizon_minimax(worst_regrets: DataFrame) -> tuple[Cases, Cases]:
    return within_rate(worst_regrets, SPARSE_MOSS)


@claim(
    place=PLACE,
    says="Σ Δᵢ (1/KL(μᵢ, μ₁) + Δᵢ/KL(0, μᵢ)) can be an upper bound on regret over log T.",
    test=f"In the survey of small problems, with every mean divided by {SHRINKING}, it is at least "
    "the programme's value. We allow no constant, as KL-UCB needs none.",
    correction=CORRECTION,
)
def kl_formula(survey: DataFrame) -> tuple[Cases, Cases]:
    # Every term goes as one over the scale of the means, but for the printed second one.
    first, bound = SHRINKING * survey.first_chain_good_part, SHRINKING * survey.linprog
    printed, corrected = (
        calculated(survey, f"{PROBLEM} / {SHRINKING}", "the sum", first + second, least=bound)
        for second in (survey.kl_second_term, SHRINKING * survey.kl_second_term_corrected)
    )
    return printed, corrected


@claim(
    place=PLACE,
    says="With KL-UCB, regret over log T is at most Σ Δᵢ (1/KL(μᵢ, μ₁) + Δᵢ/KL(0, μᵢ)).",
    test=f"On the six panels, the late slope is at most {SLOPE_MARGIN} times that.",
    correction=CORRECTION,
)
def kl_variant(variants: DataFrame) -> tuple[Cases, Cases]:
    return (
        _at_most(variants, "slope, printed", "the slope", SLOPE_MARGIN),
        _at_most(variants, "slope, corrected", "the slope", SLOPE_MARGIN),
    )


@claim(
    place=PLACE,
    says="Adaptive sampling in place of the round-robins improves the bounded terms of the regret.",
    test="On the six panels, its regret while sampling over that of the round-robins is at most 1.",
)
def adaptive_helps_constant(variants: DataFrame) -> Cases:
    return _at_most(variants, "first phase ratio", "the ratio")


@claim(
    place=PLACE,
    says="Adaptive sampling does not improve the leading term.",
    test="On the six panels, its late slope over SparseUCB's is within a tenth of 1.",
)
def adaptive_keeps_slope(variants: DataFrame) -> Cases:
    return estimated(variants[variants.measure == "slope ratio"], PROBLEM, "the ratio", 0.9, 1.1)
