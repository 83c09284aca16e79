"""What a third party's blog summary says beyond the paper. It writes K for d, and L for s."""

import numpy as np
from pandas import DataFrame

from sparse_bandits._audit.cases import Cases, bracketed, true
from sparse_bandits._audit.claim import Cause, claim
from sparse_bandits._audit.claims._shared import PROBLEM, event_never, two_level


@claim(
    place="Blog",
    says="The paper's bound is for problems with s/d > Δ/μ² + 1.",
    test="This and the paper's condition agree on every two-level problem of the survey.",
    cause=Cause.BLOG,
)
def blog_condition(survey: DataFrame) -> Cases:
    rows = two_level(survey)
    return true(rows, PROBLEM, rows.eval("(s / d > least_ratio) == (d / s > least_ratio)"))


@claim(
    place="Blog",
    says="Force-log can go back to a round-robin.",
    test="It happens at least once in the traces. Never seeing it would settle nothing.",
    cause=Cause.BLOG,
)
def blog_falls_back(events: DataFrame) -> Cases:
    seen = events[events.event == "force_log_to_round_robin"][["count"]].sum().to_frame().T
    bracket = (seen["count"], seen["count"], np.inf)
    return bracketed(seen, "all traces", "the count", bracket, least=1)


@claim(
    place="Blog",
    says="The UCB phase comes last.",
    test="No trace leaves it.",
    cause=Cause.BLOG,
)
def blog_ucb_is_last(events: DataFrame) -> Cases:
    return event_never(events, "leaves_ucb", "rounds of that phase")
