"""Lemmas 1 to 11. Lemmas 7 to 11 restate Lemmas 1 to 5, and prove them."""

from pandas import DataFrame

from sparse_bandits._audit.cases import Cases, calculated, estimated
from sparse_bandits._audit.claim import Cause, claim
from sparse_bandits._audit.claims._shared import event_never, never

MEAN_COUNT = "In the traces, each arm's mean count is at most the bound."
NO_EXCEPTION = "There is no exception in any trace."


def _within_bound(lemmas: DataFrame, quantity: str) -> Cases:
    rows = lemmas[lemmas.quantity == quantity]
    return estimated(rows, "{problem}, {arms}", quantity, most=rows.bound)


def _never_either(events: DataFrame, excused: str, other: str, unit: str) -> tuple[Cases, Cases]:
    """Two exceptions that share their chances, and then the second alone."""
    counted = events.assign(chances=events.chances.mask(events.event == other, 0))
    both = never(counted[counted.event.isin([excused, other])], unit)
    return both, event_never(events, other, unit)


@claim(
    place="Section 4.2",
    says="A pull of a bad arm is in a round-robin (R) or while it is active (A), never both.",
    test=NO_EXCEPTION,
    correction="a union that may overlap, which is all that the proof needs",
)
def bad_arm_decomposition(events: DataFrame) -> tuple[Cases, Cases]:
    return _never_either(events, "bad_pull_in_R_and_A", "bad_pull_in_neither", "pulls of bad arms")


@claim(
    place="Lemmas 1 and 7",
    says="An arm's expected pulls in round-robins (R) are at most "
    "1 + 3s + 8 Σ (1 + 4 log(16/μⱼ²))/μⱼ².",
    test=MEAN_COUNT,
)
def lemmas_1_and_7(lemmas: DataFrame) -> Cases:
    return _within_bound(lemmas, "R")


@claim(
    place="Lemmas 2 and 8",
    says="A good arm's expected pulls in force-log phases (F) are at most (16 log T + 8)/μᵢ².",
    test=MEAN_COUNT,
)
def lemmas_2_and_8(lemmas: DataFrame) -> Cases:
    return _within_bound(lemmas, "F")


@claim(
    place="Lemmas 3 and 9",
    says="A good arm's expected pulls in UCB phases with the best arm in K (U) are at most "
    "(16 log T + 8)/Δᵢ² + 3.",
    test=MEAN_COUNT,
)
def lemmas_3_and_9(lemmas: DataFrame) -> Cases:
    return _within_bound(lemmas, "U")


@claim(
    place="Lemmas 4 and 10",
    says="The good arms' expected regret in UCB phases without the best arm in K (V) is at most "
    "dΔₛπ²/6.",
    test="In the traces, its mean is at most the bound.",
)
def lemmas_4_and_10(lemmas: DataFrame) -> Cases:
    return _within_bound(lemmas, "V")


@claim(
    place="Lemmas 5 and 11",
    says="A bad arm's expected pulls while it is active (A) are at most π²/6.",
    test=MEAN_COUNT,
)
def lemmas_5_and_11(lemmas: DataFrame) -> Cases:
    return _within_bound(lemmas, "A")


@claim(place="Lemma 6 (i)", says="After d rounds every arm has been pulled.", test=NO_EXCEPTION)
def lemma_6_i(events: DataFrame) -> Cases:
    return event_never(events, "arm_missed_at_start", "arms")


@claim(
    place="Lemma 6 (ii)",
    says="A later round-robin starts only when J has fewer than s arms.",
    test=NO_EXCEPTION,
)
def lemma_6_ii(events: DataFrame) -> Cases:
    return event_never(events, "needless_round_robin", "round-robins")


@claim(
    place="Lemma 6 (iii)",
    says="A round-robin that pulls one arm pulls them all, in order.",
    test=NO_EXCEPTION,
    cause=Cause.UNSTATED,
    condition="the horizon does not cut it short",
)
def lemma_6_iii(events: DataFrame) -> tuple[Cases, Cases]:
    return _never_either(events, "cut_round_robin", "broken_round_robin", "round-robins")


@claim(place="Lemma 6 (iv)", says="Force-log pulls only arms outside K.", test=NO_EXCEPTION)
def lemma_6_iv(events: DataFrame) -> Cases:
    return event_never(events, "forced_pull_inside_K", "pulls")


@claim(place="Lemma 6 (v)", says="Force-log and UCB pull only arms of J.", test=NO_EXCEPTION)
def lemma_6_v(events: DataFrame) -> Cases:
    return event_never(events, "pull_outside_J", "pulls")


@claim(
    place="Lemma 6 (vi)",
    says="In a UCB phase without the best arm in K, a bad arm is in K.",
    test=NO_EXCEPTION,
)
def lemma_6_vi(events: DataFrame) -> Cases:
    return event_never(events, "no_bad_arm_in_K", "such rounds")


@claim(
    place="Proof of Lemma 7",
    says="From u = 3 + (32/μ²) log(16/μ²) on, 2√(log u / u) is at most μ/2.",
    test="It holds for μ from 0.01 to 100.",
)
def lemma_7_count(activation: DataFrame) -> Cases:
    share = activation.highest_bar / activation.mu
    return calculated(activation, "μ={mu:.3g}", "2√(log u / u) over μ", share, most=0.5)


@claim(
    place="Proofs of Lemmas 9 and 10",
    says="Sub-Gaussian noise alone makes the chance that a mean of N(t) rewards is "
    "2√(log t / N(t)) too high at most 1/t².",
    test="For σ = 1, t² times that chance is at most 1 under a rule that stops sampling once the "
    "mean is that high, by numerical integration. The lemmas' conclusions have their own rows.",
    condition="N(t) is fixed in advance, unlike SparseUCB's",
)
def chernoff_step(deviations: DataFrame) -> tuple[Cases, Cases]:
    stopped, fixed = (
        calculated(deviations, "t={t}", "t² times the chance", chance * deviations.t**2, most=1)
        for chance in (deviations.at_stopped_count, deviations.at_fixed_count)
    )
    return stopped, fixed
