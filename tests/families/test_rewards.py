"""Test the rewards' distribution. Seeds are fixed, and each check has a level of 1 in 10,000."""

from math import log, sqrt

import numba
import numpy as np
import pytest
import reference
from scipy import stats

import sparse_bandits as sb
from sparse_bandits._engine.compiling.compiler import CompilingLinker
from sparse_bandits._engine.state.run import run_keys
from sparse_bandits._families import bits, gaussian

LEVEL = 1e-4
Z = stats.norm.isf(LEVEL / 2)


def _draw(key, count, stride):
    return np.array([bits.normal(key, (i + 1) * stride) for i in range(count)])


def _walk_to(streams, stops):
    sums = np.empty((len(streams), len(stops)))
    for row in range(len(streams)):
        for column, stop in enumerate(stops):
            gaussian.pull_while_above(streams[row], -np.inf, stop - streams[row].n)
            sums[row, column] = streams[row].w
    return sums


def jit(function):
    return numba.njit(CompilingLinker(None, None).clone(function, "family"))


draw, walk_to = jit(_draw), jit(_walk_to)


def keys_of(seed, runs, d):
    return np.array([keys.rewards for keys in run_keys(seed, range(runs), d)])


def increments(keys, stops):
    """Return the standardised sums of noise between consecutive stops, with a row for each key."""
    streams = gaussian.FAMILY.new_streams(keys.ravel(), np.zeros(keys.size), 1.0)
    sums = walk_to(streams, np.array(stops))
    return np.diff(sums, prepend=0.0) / np.sqrt(np.diff(stops, prepend=0))


def assert_standard_normal(x):
    assert stats.kstest(x, "norm").pvalue > LEVEL
    for power, moment, variance in [(1, 0, 1), (2, 1, 2), (3, 0, 15), (4, 3, 96)]:
        assert abs(np.mean(x**power) - moment) < Z * sqrt(variance / len(x))


def assert_independent(x, y):
    for f in (np.asarray, np.abs):
        assert stats.pearsonr(f(x).ravel(), f(y).ravel()).pvalue > LEVEL


def test_the_ziggurat_closes_with_layers_of_equal_area():
    areas = bits.WIDTHS[1:-1] * np.diff(bits.HEIGHTS)[1:]
    np.testing.assert_allclose(areas, bits.WIDTHS[0] * bits.HEIGHTS[1], rtol=1e-9)


@pytest.mark.slow
def test_normals_fill_the_body_and_both_tails():
    x = draw(keys_of(0, 1, 1)[0, 0], 2 * 10**7, 1)
    edges = np.concatenate([[-np.inf, -4.8, -4.4], np.linspace(-4, 4, 401), [4.4, 4.8, np.inf]])
    counts, expected = np.histogram(x, edges)[0], np.diff(stats.norm.cdf(edges)) * len(x)
    assert stats.chisquare(counts, expected).pvalue > LEVEL
    tail = np.abs(x[np.abs(x) > bits.TAIL_START])
    assert stats.binomtest(len(tail), len(x), 2 * stats.norm.sf(bits.TAIL_START)).pvalue > LEVEL
    assert stats.kstest(tail, stats.truncnorm(bits.TAIL_START, np.inf).cdf).pvalue > LEVEL


@pytest.mark.parametrize("stride", [2**10, 2**20])
@pytest.mark.slow
def test_normals_at_the_positions_of_long_leaps(stride):
    x = draw(keys_of(1, 1, 1)[0, 0], 10**6, stride)
    assert_standard_normal(x)
    assert_independent(x[1:], x[:-1])


def test_rewards_are_unclipped_gaussians_independent_across_pulls():
    rewards = sb.trace(sb.Problem([-3.0], sigma=2.0), "ucb", 10**6).rewards
    noise = (rewards + 3) / 2
    assert_standard_normal(noise)
    assert stats.binomtest((abs(noise) > 3).sum(), 10**6, 2 * stats.norm.sf(3)).pvalue > LEVEL
    for lag in (1, 2, 3, 4, 8, 64, 1024):
        assert_independent(noise[lag:], noise[:-lag])
    # Bisection treats odd and even pulls differently; their distributions must not show it.
    for start in range(4):
        assert_standard_normal(noise[start::4])


@pytest.mark.slow
def test_streams_are_independent_across_arms_runs_and_neighbouring_seeds():
    keys = np.array([keys_of(seed, 30, 10) for seed in range(30)])
    noise = increments(keys, range(1, 33)).reshape(30, 30, 10, 32)
    assert_standard_normal(noise[..., 0].ravel())
    assert_independent(noise[1:], noise[:-1])
    assert_independent(noise[:, 1:], noise[:, :-1])
    assert_independent(noise[:, :, 1:], noise[:, :, :-1])
    assert_independent(noise[1:, :-1], noise[:-1, 1:])


@pytest.mark.slow
def test_no_two_of_10000_runs_share_a_stream():
    rewards = increments(keys_of(0, 10_000, 2), range(1, 6))
    assert len(np.unique(rewards)) == rewards.size == 100_000
    keys = np.array([keys_of(seed, 10_000, 5) for seed in (0, 1, 2, 2**64 - 1)])
    assert len(np.unique(keys)) == keys.size


@pytest.mark.slow
def test_block_sums_at_large_n():
    stops = [10**3, 10**6 + 1, 2**30, 2**30 + 1, 3 * 10**11, 3 * 10**11 + 7, 10**12 - 1, 10**12]
    blocks = increments(keys_of(2, 20_000, 1), stops).T
    for i, block in enumerate(blocks):
        assert_standard_normal(block)
        assert_independent(block, blocks[i - 1])


def test_a_sum_does_not_depend_on_the_way_to_it():
    keys = keys_of(3, 5, 1).ravel()
    for stops in ([10**12 - 3], [1, 77, 2**39, 10**12 - 4, 10**12 - 3]):
        sums = walk_to(gaussian.FAMILY.new_streams(keys, np.zeros(5), 1.0), np.array(stops))
        expected = [reference.noise_sums(key)(10**12 - 3) for key in keys]
        np.testing.assert_allclose(sums[:, -1], expected, rtol=0, atol=1e-8)


def test_a_leap_stops_at_the_first_mean_under_the_floor():
    leap = jit(gaussian.pull_while_above)
    keys, horizon, stopped = keys_of(4, 200, 1).ravel(), 20_000, 0
    n = np.arange(1, horizon + 1)
    means = 0.3 + 0.5 * np.cumsum(increments(keys, n), axis=1) / n
    streams = gaussian.FAMILY.new_streams(keys, np.full(200, 0.3), 0.5)
    walk_to(streams, np.array([1000]))
    floor = 0.3 - 0.5 * sqrt(log(2) / 1000)
    for stream, path in zip(streams.view(np.recarray), means, strict=True):
        leap(stream, floor, horizon - 1000)
        under = n[(n > 1000) & (path <= floor)]
        assert stream.n == (under[0] if len(under) else horizon)
        stopped += len(under) > 0
    assert 30 < stopped < 170
