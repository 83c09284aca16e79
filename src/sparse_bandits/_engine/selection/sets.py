"""This module keeps the policy's sets of arms, and their sizes, up to date.

When stepping, every arm is tested in every round. When leaping under a monotone policy, an arm is
tested only if it may have changed sets.
"""

from math import inf

from sparse_bandits._engine.selection.leaders import note_change
from sparse_bandits._engine.state import calls
from sparse_bandits._engine.state.ranking import FOREVER, least_arm, least_key, set_key
from sparse_bandits._engine.state.rewards import LOWEST_MEAN, standard_error
from sparse_bandits._engine.state.run import Run

MONOTONE_FROM = 3  # pulls; sqrt(log n / n) rises until then
SAFETY_MARGIN = 2.0  # in standard errors of the mean; affects only the speed


def every_set(run: Run) -> int:
    return (1 << run.traits.set_count) - 1


def refresh_sets(run: Run, t: int) -> None:
    """Bring every arm's sets up to date for round t."""
    if run.traits.tracks_sets and run.growth > 0:
        # Test the last arm pulled, unless its mean is safe, and the arms whose sets have expired.
        last = run.clock.last_arm
        stale = last >= 0 and run.game.means[last] < run.safe_mean[last]
        while stale or least_key(run.expiries) < t:
            update_sets(run, last if stale else least_arm(run.expiries), t)
            stale = False
    else:
        for arm in range(run.d if run.traits.set_count else 0):
            if run.game.pulls[arm] > 0:
                put_in_sets(run, arm, t)


def put_in_sets(run: Run, arm: int, t: int) -> None:
    game = run.game
    sets = calls.sets(run, game.means[arm], game.pulls[arm], t)
    for bit in range(run.traits.set_count):
        game.size[1 << bit] += (sets >> bit & 1) - (game.sets[arm] >> bit & 1)
    game.sets[arm] = sets


def rounds_in_sets(run: Run, t: int) -> int:
    """Return the number of rounds from t in which no idle arm changes sets."""
    return least_key(run.expiries) - t + 1


def update_sets(run: Run, arm: int, t: int) -> None:
    """Put an arm in its sets for round t, and record how long it stays there."""
    game, before = run.game, run.game.sets[arm]
    put_in_sets(run, arm, t)
    mean, n, sets = game.means[arm], game.pulls[arm], game.sets[arm]
    if sets != before:
        note_change(run, arm)

    until, safe_mean = last_round_in_sets(run, arm, t) if sets else FOREVER, inf
    if sets == every_set(run) and n >= MONOTONE_FROM:
        low = max(mean - SAFETY_MARGIN * standard_error(run, mean, n), LOWEST_MEAN)
        safe_mean = low if calls.sets(run, low, n, until) == sets else inf
    run.safe_mean[arm] = safe_mean
    set_key(run.expiries, arm, until)


def last_round_in_sets(run: Run, arm: int, t: int) -> int:
    """Return the last round up to 2t in which an idle arm keeps its sets. It can join no other."""
    mean, n, sets = run.game.means[arm], run.game.pulls[arm], run.game.sets[arm]
    inside, outside = t, 2 * t
    if calls.sets(run, mean, n, outside) == sets:
        return outside
    while outside - inside > 1:
        middle = (inside + outside) >> 1
        if calls.sets(run, mean, n, middle) == sets:
            inside = middle
        else:
            outside = middle
    return inside
