"""Gets a promise to hold an arm, and plays it out in one go.

The lengths and floors tried here affect speed alone: the policy's own functions check each one.
"""

from math import inf, sqrt

from sparse_bandits._engine.moves import leader, score_by_index
from sparse_bandits._engine.sets import MONOTONE_FROM, every_set
from sparse_bandits._engine.state import FIRST_REACH, Run
from sparse_bandits._rewards import pull_while_above
from sparse_bandits.contract import HIGHEST_INDEX, Move
from sparse_bandits.policies import _defaults as rule
from sparse_bandits.policies._defaults import MONOTONE, SET_COUNT

DEEPEST_FLOOR = 64.0  # in standard errors of the mean
FLOOR_TRIES = 6


def leap(run: Run, move: Move, arm: int, t: int, most: int) -> int:
    """Pull `arm` for as long as the policy promises to; return how often, 0 with no promise."""
    rounds = min(run.reach[arm], most)
    if MONOTONE and move.kind == HIGHEST_INDEX:
        rounds = min(affordable_rounds(run, arm, t), most)
        if SET_COUNT:
            rounds = min(rounds, run.clock.sets_good_until - t + 1)

    pulled = 0
    while pulled == 0 and rounds > 1:
        if MONOTONE and move.kind == HIGHEST_INDEX:
            floor = index_floor(run, move, arm, rounds, t)
        else:
            floor = rule.hold(arm, rounds, t, run.game, run.p)
        if floor < run.game.means[arm]:
            stream = run.streams[arm]
            pull_while_above(stream, floor, rounds)
            pulled = stream.n - run.game.pulls[arm]
        rounds = rounds * run.growth if pulled == rounds else rounds // run.growth
    run.reach[arm] = max(rounds, FIRST_REACH)
    return pulled


def affordable_rounds(run: Run, arm: int, t: int) -> int:
    """About how long `arm` takes to lose 1 / growth of its lead if its mean stands still.

    The rest of the lead is left for the mean to move in. `run.scores` must be those of round t.
    """
    means, pulls, index = run.game.means, run.game.pulls, run.scores[arm]
    run.scores[arm] = -inf
    rival, probe = leader(run), pulls[arm] // 16 + 1
    if rival < 0:
        return t
    lead = index - run.scores[rival]
    loss = index - rule.index(means[arm], pulls[arm] + probe, t, run.p)
    loss += rule.index(means[rival], max(pulls[rival], 1), t + probe, run.p) - run.scores[rival]
    share = lead / (run.growth * loss) if loss > 0 else inf
    return int(min(probe * share, 4.0 * t)) if lead > 0 else 0


def index_floor(run: Run, move: Move, arm: int, rounds: int, t: int) -> float:
    """A mean above which `arm` keeps its lead and its sets for `rounds` rounds, or infinity.

    By monotonicity one corner is the worst: the arm at the floor with all its pulls made but no
    time passed, against its rivals in the last round. For the sets it is the other way about.
    """
    mean, n, sets = run.game.means[arm], run.game.pulls[arm], run.game.sets[arm]
    last_n, last_t = n + rounds - 1, t + rounds - 1
    # A rising mean must take the arm into no further set.
    if n < MONOTONE_FROM or (sets != every_set() and rule.sets(inf, last_n, t, run.p) != sets):
        return inf
    score_by_index(run, move, last_t)
    run.scores[arm] = -inf
    rival = leader(run)
    bar = run.scores[rival] if rival >= 0 else -inf
    index = rule.index(mean, last_n, t, run.p)
    if not index > bar:
        return inf

    # A secant step, which is exact for an index of the form mean + bonus.
    step = run.p.sigma / sqrt(n) + 1e-9 * abs(mean)
    fall = index - rule.index(mean - step, last_n, t, run.p)
    drop = step * min(0.99 * (index - bar) / fall if fall > 0 else inf, DEEPEST_FLOOR)
    for _ in range(FLOOR_TRIES):
        floor: float = mean - drop
        keeps_sets = floor >= run.safe_mean[arm] or rule.sets(floor, n, last_t, run.p) == sets
        if keeps_sets and rule.index(floor, last_n, t, run.p) > bar:
            return floor
        drop /= 4
    return inf
