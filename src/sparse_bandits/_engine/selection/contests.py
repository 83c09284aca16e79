"""Finds the arm that is least ruled out in a policy's Contest, and says how long its leader lasts.

An idle arm's evidence only rises with the standings and the other arms' pulls. So under MONOTONE
its evidence at slightly lower standings is a bound that holds until they fall that far, and its
negative is the arm's key.
"""

from math import inf, isnan

from sparse_bandits._engine.loading.errors import BadMoveError, NaNIndexError
from sparse_bandits._engine.selection.moves import EMPTY_SET, NAN_INDEX, is_eligible
from sparse_bandits._engine.selection.twins import (
    gather_twins,
    has_twins,
    part_from_twins,
    stands_for,
)
from sparse_bandits._engine.state.pool import pooled
from sparse_bandits._engine.state.ranking import (
    FOR_EVER,
    SAMPLES,
    SMALL,
    adapt_span,
    listed,
    narrow,
    next_span,
    pivot_of,
    promote,
    reveal,
    sample_place,
    scale_of,
    widen,
)
from sparse_bandits._engine.state.rewards import LOWEST_MEAN, standard_error
from sparse_bandits._engine.state.run import Run
from sparse_bandits._engine.state.slots import MERITS, MONOTONE, OFFSETS, TWINS, policy
from sparse_bandits._families.family import Floats
from sparse_bandits.contract import Move, Standings

# In units of evidence. It keeps rounding from making a bound false.
MARGIN = 1e-9
# These affect speed alone. The first two are in standard errors of the leader's mean.
DROP_PER_SPAN = 2.0**-10
DEEPEST_FLOOR = 16.0
FLOOR_TRIES = 6


def contested_arm(run: Run, move: Move, t: int) -> int:
    ranking, game = run.ranking, run.game
    tiers = ranking.tiers
    if run.shortlists:
        gather_twins(run)
    while True:
        depth, leader = tiers.depth, leader_of(run, move)
        if leader >= 0 and has_twins(run, leader):  # the next of them is a rival
            heir = part_from_twins(run, leader)
            reveal(ranking, heir)
            promote(ranking, heir)
        best = game.means[leader] if leader >= 0 else -inf
        standings = Standings(best, weakest_merit(run, move, listed(ranking), -1, 0.0))
        lapsed = best < tiers.best[depth] or standings.weakest < tiers.weakest[depth]
        if not lapsed:
            required = required_by(run, leader, 0, t) if leader >= 0 else inf
            arm, least = least_ruled_out(run, move, leader, required, standings)
            if depth == 0 or least + MARGIN < -tiers.bar[depth]:
                break
        widen(ranking, lapsed)
    if arm < 0:
        raise BadMoveError(EMPTY_SET)

    if MONOTONE and run.shortlists and leader >= 0:
        # More merit than is required is of no use, and is less sure to last.
        level = max(min(standings.weakest, required + 1), tiers.weakest[depth])
        while listed(ranking) > SMALL + 2 * run.p.s * merit_matters(run) and narrowed(
            run, leader, level, least
        ):
            pass
    if arm != leader and game.pulls[arm] > 0:
        arm = policy.instead(arm, standings, game, run.p)
        if not 0 <= arm < run.p.d:
            raise BadMoveError("the policy named an arm outside 0 to d - 1")
    return arm


def takes_part(run: Run, move: Move, arm: int) -> bool:
    return is_eligible(run, move, arm) and policy.enters(arm, run.game)


def leader_of(run: Run, move: Move) -> int:
    """The first listed arm of highest mean, or -1 if none has been pulled."""
    leader, best = -1, -inf
    for place in range(listed(run.ranking)):
        arm = run.ranking.arms[place]
        mean = run.game.means[arm]
        ahead = mean > best or (mean == best and arm < leader)
        if ahead and run.game.pulls[arm] > 0 and takes_part(run, move, arm):
            leader, best = arm, mean
    return leader


def least_ruled_out(
    run: Run, move: Move, leader: int, required: float, standings: Standings
) -> tuple[int, float]:
    chosen, least, any_nan = leader, required, isnan(required)
    for place in range(listed(run.ranking)):
        arm = run.ranking.arms[place]
        if arm != leader and takes_part(run, move, arm):
            evidence = evidence_against(run, arm, standings)
            any_nan |= isnan(evidence)
            if evidence < least or (evidence == least and chosen != leader and arm < chosen):
                chosen, least = arm, evidence
    if any_nan:
        raise NaNIndexError(NAN_INDEX)
    return chosen, least


def evidence_against(run: Run, arm: int, standings: Standings) -> float:
    n = run.game.pulls[arm]
    if n == 0:
        return -inf
    return policy.evidence(run.game.means[arm], n, standings, run.p) + offset(run, n, 0)


def required_by(run: Run, leader: int, more: int, t: int) -> float:
    """Once the leader has been pulled `more` times from round t."""
    n = run.game.pulls[leader] + more
    return policy.required(n, t + more, run.p) + offset(run, n, more)


def offset(run: Run, n: int, unpooled: int) -> float:
    """Of an arm with n pulls, of which the pool lacks the last `unpooled`."""
    return policy.offset(pooled(run.pool, n, run.p.d) + unpooled, run.p) if OFFSETS else 0.0


def narrowed(run: Run, leader: int, level: float, least: float) -> bool:
    """Make a smaller tier, if the arms that it leaves out would stay above the least evidence."""
    ranking, size = run.ranking, listed(run.ranking)
    tiers = ranking.tiers
    best, n = run.game.means[leader], run.game.pulls[leader]
    drop = DROP_PER_SPAN * next_span(ranking) * standard_error(run, best, n)
    lower = Standings(max(best - drop, tiers.best[tiers.depth]), level)
    for sample in range(SAMPLES):
        place = sample_place(ranking, sample)
        ranking.keys[place] = key_of(run, ranking.arms[place], lower)
    pivot = pivot_of(ranking)
    if not -pivot > least + MARGIN:
        adapt_span(ranking, scale_of(size), False)
        return False
    for place in range(size):
        ranking.keys[place] = key_of(run, ranking.arms[place], lower)
    if not narrow(ranking, pivot, FOR_EVER):
        return False
    tiers.best[tiers.depth], tiers.weakest[tiers.depth] = lower
    return True


def key_of(run: Run, arm: int, lower: Standings) -> float:
    """An arm that may set the standings is always listed."""
    mean, n = run.game.means[arm], run.game.pulls[arm]
    if not policy.enters(arm, run.game):
        return -inf
    merit = merit_of(run, mean, n) if merit_matters(run) else 0.0
    if mean >= lower.best or (merit > 0 and merit >= lower.weakest):
        return inf
    evidence = evidence_against(run, arm, lower)
    return inf if isnan(evidence) else -evidence


def contest_floor(run: Run, move: Move, held: int, rounds: int, t: int) -> float:
    """A mean above which `held` leads, and rules out every other arm, for so many rounds."""
    game, tiers = run.game, run.ranking.tiers
    mean, n = game.means[held], game.pulls[held]
    if n == 0:
        return inf
    required = required_by(run, held, rounds - 1, t) + MARGIN
    deepest = max(mean - DEEPEST_FLOOR * standard_error(run, mean, n), LOWEST_MEAN)
    for depth in range(tiers.depth, -1, -1):
        floor: float = max(deepest, tiers.best[depth])
        weakest = weakest_merit(run, move, tiers.size[depth], held, floor)
        if weakest < tiers.weakest[depth]:
            continue
        for place in range(tiers.size[depth]):
            arm = run.ranking.arms[place]
            if arm != held and takes_part(run, move, arm):
                floor = floor_against(run, arm, floor, Standings(mean, weakest), required)
                if not floor < mean:
                    return inf
        if required < -tiers.bar[depth]:
            return floor
    return inf


def floor_against(run: Run, arm: int, floor: float, now: Standings, required: float) -> float:
    """The floor, raised by secant steps until it rules this arm out."""
    floor = max(floor, run.game.means[arm])
    for _ in range(FLOOR_TRIES):
        if not floor < now.best:
            break
        at_floor = evidence_against(run, arm, Standings(floor, now.weakest))
        if at_floor > required:
            return floor
        at_best = evidence_against(run, arm, now)
        if not at_best > required:
            break
        floor = now.best - 0.8 * (now.best - floor) * (at_best - required) / (at_best - at_floor)
    return inf


def merit_matters(run: Run) -> bool:
    """Until s arms have any, the s-th greatest is 0, and none need be listed for it."""
    return MERITS and run.clock.with_merit >= run.p.s


def count_merit(run: Run, arm: int, n: int, mean: float) -> None:
    """Before the arm is given these pulls and this mean."""
    if MERITS:
        mattered = merit_matters(run)
        run.clock.with_merit += merit_of(run, mean, n) > 0
        run.clock.with_merit -= merit_of(run, run.game.means[arm], run.game.pulls[arm]) > 0
        if merit_matters(run) and not mattered:
            run.ranking.tiers.depth = 0


def merit_of(run: Run, mean: float, n: int) -> float:
    return policy.merit(mean, n, run.p) if n > 0 else 0.0


def weakest_merit(run: Run, move: Move, size: int, held: int, low: float) -> float:
    """The s-th greatest merit among the first arms, with the mean of `held` at `low`."""
    found, count = run.ranking.keys, 0
    for place in range(size if merit_matters(run) else 0):
        arm = run.ranking.arms[place]
        mean, n = low if arm == held else run.game.means[arm], run.game.pulls[arm]
        merit = policy.merit(mean, max(n, 1), run.p)
        copies = min(stands_for(run, arm), run.p.s) if TWINS else 1
        for copy in range(copies):
            found[count + copy] = merit
        count += copies * (merit > 0 and n > 0 and takes_part(run, move, arm))
    return nth_greatest(found, count, run.p.s - 1) if MERITS and count >= run.p.s > 0 else 0.0


def nth_greatest(values: Floats, count: int, n: int) -> float:
    """Hoare's selection among the first values, counting from 0. Unlike NumPy's, it copies none."""
    first, last = 0, count - 1
    while first < last:
        pivot, i, j = values[n], first, last
        while i <= j:
            while values[i] > pivot:
                i += 1
            while values[j] < pivot:
                j -= 1
            if i <= j:
                values[i], values[j] = values[j], values[i]
                i, j = i + 1, j - 1
        first, last = i if j < n else first, j if n < i else last
    return float(values[n])
