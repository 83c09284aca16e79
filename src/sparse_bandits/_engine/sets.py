"""Keeps the policy's sets of arms, and their sizes, up to date.

When stepping, every arm is tested in every round. When leaping under a monotone policy, an arm is
tested only if it may have changed sets.
"""

from math import inf, sqrt

from sparse_bandits._engine.state import Run
from sparse_bandits.policies import _defaults as rule
from sparse_bandits.policies._defaults import MONOTONE, SET_COUNT

MONOTONE_FROM = 3  # pulls; sqrt(log n / n) rises until then
SAFETY_MARGIN = 2.0  # in standard errors of the mean; affects speed alone


def every_set() -> int:
    return (1 << SET_COUNT) - 1


def refresh_sets(run: Run, t: int) -> None:
    """Test again the arms whose sets may have changed with the mere passing of time."""
    if not SET_COUNT or t <= run.clock.sets_good_until:
        return
    run.clock.sets_good_until = 2 * t
    for arm in range(run.p.d):
        if run.game.pulls[arm] > 0:
            if run.sets_good_until[arm] < t:
                place_arm(run, arm, t)
            run.clock.sets_good_until = min(run.clock.sets_good_until, run.sets_good_until[arm])


def place_pulled_arm(run: Run, arm: int, t: int) -> None:
    if SET_COUNT and run.game.means[arm] < run.safe_mean[arm]:
        place_arm(run, arm, t)
        run.clock.sets_good_until = min(run.clock.sets_good_until, run.sets_good_until[arm])


def place_arm(run: Run, arm: int, t: int) -> None:
    """Put an arm in its sets for round t, and note how long it stays there."""
    game = run.game
    mean, n = game.means[arm], game.pulls[arm]
    sets = rule.sets(mean, n, t, run.p)
    for bit in range(SET_COUNT):
        game.size[1 << bit] += (sets >> bit & 1) - (game.sets[arm] >> bit & 1)
    game.sets[arm] = sets

    until, safe_mean = t, inf
    if MONOTONE and run.growth > 0:
        until = last_round_in_sets(run, arm, t)
        if sets == every_set() and n >= MONOTONE_FROM:
            low = mean - SAFETY_MARGIN * run.p.sigma / sqrt(n)
            safe_mean = low if rule.sets(low, n, until, run.p) == sets else inf
    run.sets_good_until[arm], run.safe_mean[arm] = until, safe_mean


def last_round_in_sets(run: Run, arm: int, t: int) -> int:
    """The last round up to 2t in which an idle arm has its present sets. It can only leave them."""
    mean, n, sets = run.game.means[arm], run.game.pulls[arm], run.game.sets[arm]
    inside, outside = t, 2 * t
    if sets == 0 or rule.sets(mean, n, outside, run.p) == sets:
        return outside
    while outside - inside > 1:
        middle = (inside + outside) >> 1
        if rule.sets(mean, n, middle, run.p) == sets:
            inside = middle
        else:
            outside = middle
    return inside
