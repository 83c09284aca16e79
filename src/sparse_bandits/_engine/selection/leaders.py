"""This module turns a monotone policy's move into the arm that `moves` would find, in O(log d).

An idle arm's index only rises with t, so its index in a later round bounds it until then. That
bound is the arm's key in the ranking.
"""

from math import copysign, inf, isnan

from sparse_bandits._engine.loading.errors import EMPTY_SET, NAN_INDEX, BadMoveError, NaNIndexError
from sparse_bandits._engine.selection.moves import first_eligible, is_eligible, score
from sparse_bandits._engine.selection.tie_groups import form_tie_groups, is_tied, regroup
from sparse_bandits._engine.state.ranking import (
    ABSENT,
    FOREVER,
    SMALL,
    is_hidden,
    least_arm,
    least_key,
    narrow,
    next_span,
    pivot_of,
    promote,
    set_key,
    shortlist_size,
    top_two,
    widen,
)
from sparse_bandits._engine.state.rewards import DISCRETE, INDEX_ERROR
from sparse_bandits._engine.state.run import Run
from sparse_bandits.contract import HIGHEST_INDEX, Move

SET_BITS = 16
SET_MASK = (1 << SET_BITS) - 1


def eligible_set_id(move: Move) -> int:
    """Return a positive number that identifies the arms among which a move chooses."""
    return 1 << 2 * SET_BITS | (move.among & SET_MASK) << SET_BITS | move.but & SET_MASK


def is_in_eligible_set(set_id: int, run: Run, arm: int) -> bool:
    among, but = set_id >> SET_BITS & SET_MASK, set_id & SET_MASK
    return is_eligible(run, Move(HIGHEST_INDEX, -1, among, but, 0), arm)


def note_pulled(run: Run, arm: int) -> None:
    regroup(run, arm)
    note_change(run, arm)


def note_change(run: Run, arm: int) -> None:
    """Update the rankings after a change to an arm's pulls or sets."""
    note_pulls(run, arm)
    set_id = run.ranking.tiers.set_id
    if set_id <= 0 or is_in_eligible_set(set_id, run, arm):
        promote(run.ranking, arm)
    run.clock.keyed_until = 0


def note_pulls(run: Run, arm: int) -> None:
    if run.clock.fewest_set_id:
        eligible = is_in_eligible_set(run.clock.fewest_set_id, run, arm)
        set_key(run.fewest, arm, run.game.pulls[arm] if eligible else ABSENT)


def least_pulled_arm(run: Run, move: Move) -> int:
    if run.clock.fewest_set_id != eligible_set_id(move):
        run.clock.fewest_set_id = eligible_set_id(move)
        for arm in range(run.d):
            note_pulls(run, arm)
    if least_key(run.fewest) == ABSENT:
        raise BadMoveError(EMPTY_SET)
    return least_arm(run.fewest)


def leading_arm(run: Run, move: Move, t: int) -> tuple[int, float]:
    """Return the arm of highest index, and a bound on the others through round `keyed_until`."""
    ranking, clock = run.ranking, run.clock
    tiers = ranking.tiers
    form_tie_groups(run)
    widened = False
    while True:
        if tiers.set_id != eligible_set_id(move) or t > clock.keyed_until:
            renew_keys(run, move, t)
        place, second = top_two(ranking.keys, 0, shortlist_size(ranking), 1)
        arm, bar = ranking.arms[place], tiers.bar[tiers.depth]
        index = score(run, move, arm, t)
        if index > max(second, bar):
            return arm, inf if is_tied(run, arm) else max(second, bar)
        if widened or not index < bar:
            break
        widen(ranking, False)
        widened, clock.keyed_until = True, 0
    if isnan(index):
        raise NaNIndexError(NAN_INDEX)
    if second >= bar:
        clock.key_span = clock.key_span - clock.key_span // 4
    return exact_leader(run, move, t, index)


def renew_keys(run: Run, move: Move, t: int) -> None:
    ranking, clock, horizon = run.ranking, run.clock, run.ledger.times[-1]
    tiers = ranking.tiers
    if tiers.set_id != eligible_set_id(move):
        tiers.set_id, tiers.depth = eligible_set_id(move), 0
    if run.traits.set_count and tiers.depth == 0:
        # An arm that is not eligible is left out until its sets change.
        for place in range(shortlist_size(ranking)):
            ranking.keys[place] = inf if is_eligible(run, move, ranking.arms[place]) else -inf
        narrow(ranking, -inf, FOREVER)
    while tiers.until[tiers.depth] < t:
        widen(ranking, True)
    if clock.keyed_until == t - 1:
        clock.key_span = min(clock.key_span + clock.key_span // 4 + 1, FOREVER)

    narrowing = True
    while narrowing:
        narrowing = shortlist_size(ranking) > SMALL
        span = next_span(ranking) if narrowing else clock.key_span
        clock.keyed_until = min(t + span - 1, tiers.until[tiers.depth], horizon)
        write_keys(run, move, clock.keyed_until)
        narrowing = narrowing and narrow(ranking, pivot_of(ranking), clock.keyed_until)


def exact_leader(run: Run, move: Move, t: int, least: float) -> tuple[int, float]:
    """Find the leader when the keys cannot tell. Some arm is known to score `least`.

    The bound on the other arms is infinite, so the leader is pulled only once.
    """
    ranking = run.ranking
    tiers = ranking.tiers
    while True:
        best, highest = -1, -inf
        for place in range(shortlist_size(ranking)):
            if ranking.keys[place] >= least:
                arm = ranking.arms[place]
                arm_score = score(run, move, arm, t)
                ahead = (arm_score > highest) | ((arm_score == highest) & (arm < best))
                best, highest = (arm, arm_score) if ahead else (best, highest)
        if highest > tiers.bar[tiers.depth] or tiers.depth == 0:
            return (best if best >= 0 else first_eligible(run, move)), inf
        widen(ranking, False)
        run.clock.keyed_until, least = 0, -inf


def write_keys(run: Run, move: Move, t: int) -> None:
    ranking, any_nan = run.ranking, False
    for place in range(shortlist_size(ranking)):
        ranking.keys[place] = key = key_of(run, move, ranking.arms[place], t)
        any_nan |= isnan(key)
    if any_nan:
        raise NaNIndexError(NAN_INDEX)


def key_of(run: Run, move: Move, arm: int, t: int) -> float:
    index = score(run, move, arm, t)
    return index * (1 + copysign(INDEX_ERROR, index)) if INDEX_ERROR else index


def note_leader_pulled(run: Run, move: Move, arm: int, t: int) -> None:
    """Do as `note_pulled` for the arm from `leading_arm`, but keep the other arms' keys."""
    note_pulls(run, arm)
    if DISCRETE:
        regroup(run, arm)
        if is_hidden(run.ranking, arm):
            return
        if run.ranking.places[arm] >= shortlist_size(run.ranking) > 2 * SMALL:
            run.clock.keyed_until = 0  # the shortlist has grown, and must be narrowed
        promote(run.ranking, arm)
    if t <= run.clock.keyed_until:
        key = key_of(run, move, arm, run.clock.keyed_until)
        if isnan(key):
            raise NaNIndexError(NAN_INDEX)
        run.ranking.keys[run.ranking.places[arm]] = key
