"""Turns a monotone policy's move into the arm that `moves` would find, in O(log d).

An idle arm's index only rises with t, so its index in a later round is a key that bounds it until
then.
"""

from math import copysign, inf, isnan

from sparse_bandits._engine.loading.errors import BadMoveError, NaNIndexError
from sparse_bandits._engine.selection.moves import (
    EMPTY_SET,
    NAN_INDEX,
    first_eligible,
    is_eligible,
    score,
)
from sparse_bandits._engine.selection.twins import gather_twins, has_twins, regroup
from sparse_bandits._engine.state.ranking import (
    ABSENT,
    FOR_EVER,
    SMALL,
    is_hidden,
    least_arm,
    least_key,
    listed,
    narrow,
    next_span,
    pivot_of,
    promote,
    set_key,
    top_two,
    widen,
)
from sparse_bandits._engine.state.rewards import INDEX_ERROR
from sparse_bandits._engine.state.run import Run
from sparse_bandits._engine.state.slots import SET_COUNT, TWINS
from sparse_bandits.contract import HIGHEST_INDEX, Move

SET_BITS = 16
SET_MASK = (1 << SET_BITS) - 1


def user_of(move: Move) -> int:
    """A positive number that stands for the arms among which a move chooses."""
    return 1 << 2 * SET_BITS | (move.among & SET_MASK) << SET_BITS | move.but & SET_MASK


def admits(user: int, run: Run, arm: int) -> bool:
    return is_eligible(
        run, Move(HIGHEST_INDEX, -1, user >> SET_BITS & SET_MASK, user & SET_MASK, 0), arm
    )


def note_pulled(run: Run, arm: int) -> None:
    regroup(run, arm)
    note_change(run, arm)


def note_change(run: Run, arm: int) -> None:
    """Follow a change to an arm's pulls or sets."""
    note_pulls(run, arm)
    user = run.ranking.tiers.user
    if user <= 0 or admits(user, run, arm):
        promote(run.ranking, arm)
    run.clock.keyed_until = 0


def note_pulls(run: Run, arm: int) -> None:
    if run.clock.fewest_user:
        admitted = admits(run.clock.fewest_user, run, arm)
        set_key(run.fewest, arm, run.game.pulls[arm] if admitted else ABSENT)


def least_pulled_arm(run: Run, move: Move) -> int:
    if run.clock.fewest_user != user_of(move):
        run.clock.fewest_user = user_of(move)
        for arm in range(run.p.d):
            note_pulls(run, arm)
    if least_key(run.fewest) == ABSENT:
        raise BadMoveError(EMPTY_SET)
    return least_arm(run.fewest)


def leading_arm(run: Run, move: Move, t: int) -> tuple[int, float]:
    """The arm of highest index, and a bound on every other until the round `keyed_until`."""
    ranking, clock = run.ranking, run.clock
    tiers = ranking.tiers
    gather_twins(run)
    widened = False
    while True:
        if tiers.user != user_of(move) or t > clock.keyed_until:
            renew_keys(run, move, t)
        place, second = top_two(ranking.keys, 0, listed(ranking), 1)
        arm, bar = ranking.arms[place], tiers.bar[tiers.depth]
        index = score(run, move, arm, t)
        if index > max(second, bar):
            return arm, inf if has_twins(run, arm) else max(second, bar)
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
    if tiers.user != user_of(move):
        tiers.user, tiers.depth = user_of(move), 0
    if SET_COUNT and tiers.depth == 0:
        # An arm that is not eligible is left out until its sets change.
        for place in range(listed(ranking)):
            ranking.keys[place] = inf if is_eligible(run, move, ranking.arms[place]) else -inf
        narrow(ranking, -inf, FOR_EVER)
    while tiers.until[tiers.depth] < t:
        widen(ranking, True)
    if clock.keyed_until == t - 1:
        clock.key_span = min(clock.key_span + clock.key_span // 4 + 1, FOR_EVER)

    narrowing = True
    while narrowing:
        narrowing = listed(ranking) > SMALL
        span = next_span(ranking) if narrowing else clock.key_span
        clock.keyed_until = min(t + span - 1, tiers.until[tiers.depth], horizon)
        write_keys(run, move, clock.keyed_until)
        narrowing = narrowing and narrow(ranking, pivot_of(ranking), clock.keyed_until)


def exact_leader(run: Run, move: Move, t: int, least: float) -> tuple[int, float]:
    """For when keys leave it in doubt, but some arm is known to score `least`.

    Infinity stands as the bound on the others, so the arm is pulled once.
    """
    ranking = run.ranking
    tiers = ranking.tiers
    while True:
        best, highest = -1, -inf
        for place in range(listed(ranking)):
            if ranking.keys[place] >= least:
                arm = ranking.arms[place]
                its_score = score(run, move, arm, t)
                ahead = (its_score > highest) | ((its_score == highest) & (arm < best))
                best, highest = (arm, its_score) if ahead else (best, highest)
        if highest > tiers.bar[tiers.depth] or tiers.depth == 0:
            return (best if best >= 0 else first_eligible(run, move)), inf
        widen(ranking, False)
        run.clock.keyed_until, least = 0, -inf


def write_keys(run: Run, move: Move, t: int) -> None:
    ranking, any_nan = run.ranking, False
    for place in range(listed(ranking)):
        ranking.keys[place] = key = key_of(run, move, ranking.arms[place], t)
        any_nan |= isnan(key)
    if any_nan:
        raise NaNIndexError(NAN_INDEX)


def key_of(run: Run, move: Move, arm: int, t: int) -> float:
    index = score(run, move, arm, t)
    return index * (1 + copysign(INDEX_ERROR, index)) if INDEX_ERROR else index


def note_leaders_pulls(run: Run, move: Move, arm: int, t: int) -> None:
    """`note_pulled` for the arm that `leading_arm` gave, which keeps the other keys."""
    note_pulls(run, arm)
    if TWINS:
        regroup(run, arm)
        if is_hidden(run.ranking, arm):
            return
        if run.ranking.places[arm] >= listed(run.ranking) > 2 * SMALL:
            run.clock.keyed_until = 0  # time to narrow it
        promote(run.ranking, arm)
    if t <= run.clock.keyed_until:
        key = key_of(run, move, arm, run.clock.keyed_until)
        if isnan(key):
            raise NaNIndexError(NAN_INDEX)
        run.ranking.keys[run.ranking.places[arm]] = key
