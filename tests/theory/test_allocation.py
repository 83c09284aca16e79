"""`contract.allocation` gives a policy the lower bound's allocation."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import sparse_bandits as sb
from sparse_bandits._families import FAMILIES
from sparse_bandits.contract import allocation


def pulls(means, s, family="gaussian", threshold=0.0, sigma=0.5):
    p = SimpleNamespace(s=s, family=FAMILIES[family].code, threshold=threshold, sigma=sigma)
    return allocation(np.array(means, float), p)


@pytest.mark.parametrize(
    "family", [name for name in FAMILIES if FAMILIES[name].modelled_as is None]
)
def test_with_s_good_arms_it_is_the_lower_bounds(family):
    rng, regimes = np.random.default_rng(0), set()
    for _ in range(200):
        means = np.append(rng.random(rng.integers(1, 12)), 0.7).round(rng.choice([1, 9]))
        problem = sb.Problem(means, 0.3, rng.choice([0.1, 0.3, 0.5]), family)
        bound = sb.lower_bound(problem)
        assert_allclose(pulls(means, problem.s, family, problem.threshold, 0.3), bound.allocation)
        regimes.add(bound.regime)
    assert regimes == {"strong", "weak"}


@pytest.mark.parametrize(
    ("means", "s", "expected"),
    [
        ([1, 0.5, 0, -1], 3, [0, 2, 0.5, 0.125]),  # too few are good: Lai and Robbins
        ([-1, -2], 1, [0, 0.5]),
        ([0.5, 1, 0.75, 0], 2, [0, 0, 8, 0]),  # too many: the lowest of them is bad
        ([0.75, 1, 0.75], 2, [8, 0, 0]),  # a tie for the last good place
        ([1, 1, 1, 0], 2, [0, 0, 0, 0]),
    ],
)
def test_with_other_means_it_does_as_documented(means, s, expected):
    assert pulls(means, s).tolist() == expected


def test_bernoulli_means_of_0_and_1():
    assert pulls([1, 0.5, 0], 2, "bernoulli", 0.2).tolist() == [0, 0, 0]
    assert pulls([0, 0], 1, "bernoulli", 0.2).tolist() == [0, 0]
    assert_allclose(pulls([0.5, 0], 2, "bernoulli", 0.2), [0, 1 / np.log(2)])


@pytest.mark.parametrize("mean", [np.nan, -0.1, 1.1])
def test_an_impossible_mean_is_refused(mean):
    with pytest.raises(ValueError, match="within the range of the rewards"):
        pulls([0.5, mean], 1, "bernoulli", 0.2)
