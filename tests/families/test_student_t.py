"""Student's rewards have heavy tails, and policies treat them as Gaussian."""

import numpy as np
import pytest
from scipy import stats

import sparse_bandits as sb
from sparse_bandits import contract
from sparse_bandits._engine.state.run import Setup

PROBLEM = sb.Problem([0.9, 0.6, 0], [0.3, 0.5, 1], family="student-t")


@pytest.mark.parametrize("df", [2.5, None, 30])
def test_rewards_follow_the_law_with_a_standard_deviation_of_sigma(df):
    problem = sb.Problem([0.3], 2, family="student-t", df=df)
    rewards = sb.trace(problem, sb.policy("uniform", interpreted=True), 8000).rewards
    law = stats.t(df or 3, 0.3, 2 / stats.t(df or 3).std())
    assert stats.kstest(rewards, law.cdf).pvalue > 0.01
    assert df == 30 or stats.kstest(rewards, stats.norm(0.3, 2).cdf).pvalue < 1e-9
    assert abs(stats.spearmanr(abs(rewards[1:]), abs(rewards[:-1])).statistic) < 0.04


def test_policies_face_the_same_rewards_and_take_them_for_gaussian():
    first, second = (
        sb.trace(PROBLEM, sb.policy(name, interpreted=True), 200) for name in ("uniform", "imed")
    )
    for arm in range(PROBLEM.d):
        ours, theirs = (trace.rewards[trace.arms == arm] for trace in (first, second))
        assert (ours[: len(theirs)] == theirs[: len(ours)]).all()
    assert Setup(PROBLEM, sb.policy("imed"), np.array([9]), 0).told["family"] == contract.GAUSSIAN


@pytest.mark.parametrize("bound", [sb.lower_bound, sb.lai_robbins, sb.printed_lower_bound])
def test_no_bound_is_claimed(bound):
    problem = sb.Problem([0.9, 0], family="student-t")
    with pytest.raises(ValueError, match=r"no lower bound is claimed|needs a Gaussian problem"):
        bound(problem)
    with pytest.raises(ValueError, match="not student-t rewards"):
        sb.upper_bound(problem, 100)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["sparse-ucb", "sparse-imed"])
def test_compiled_leaps_and_steps_agree_with_plain_python(name):
    given = {"sigma": 0.4, "threshold": 0.1}
    leaping, stepping = (
        sb.simulate(PROBLEM, sb.policy(name, **given), 1e5, 20, leap=leap) for leap in (True, False)
    )
    assert (leaping.pulls == stepping.pulls).all()
    compiled, plain = (
        sb.trace(PROBLEM, sb.policy(name, interpreted=way, **given), 1000) for way in (False, True)
    )
    assert compiled.rewards == pytest.approx(plain.rewards, rel=1e-12)
