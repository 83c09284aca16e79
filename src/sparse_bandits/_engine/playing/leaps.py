"""This module leaps: it pulls one arm for as long as the policy is sure to choose it.

A leap ends after a number of rounds, or when the arm's mean falls to a floor. The lengths and
floors tried here affect only the speed, since the policy's own functions check each one.
"""

from math import inf

from sparse_bandits._engine.selection.contests import contest_floor
from sparse_bandits._engine.selection.leaders import write_keys
from sparse_bandits._engine.selection.sets import every_set, rounds_in_sets
from sparse_bandits._engine.state import calls
from sparse_bandits._engine.state.ranking import shortlist_size, top_two
from sparse_bandits._engine.state.rewards import (
    HIGHEST_MEAN,
    LOWEST_MEAN,
    pull_while_above,
    standard_error,
)
from sparse_bandits._engine.state.run import FIRST_REACH, Run
from sparse_bandits._engine.state.slots import family
from sparse_bandits.contract import LEAST_EVIDENCE, Move

DEEPEST_FLOOR = 64.0  # in standard errors of the mean
FLOOR_TRIES = 6
LEAPS_FROM = 8192  # pulls of the arm, far more than monotone sets need
SHORTEST_LEAP, LONGEST_BURST = 24, 64
LEAPS_IN_A_DECISION = 12
SHORTEST_STRETCH = 8  # pulls that a stream draws at once


def leap_on_promise(run: Run, move: Move, arm: int, t: int, most: int) -> None:
    """Pull the arm for as long as the policy's contest or `hold` allows, perhaps not at all."""
    stream, rounds, pulled = run.streams[arm], min(run.reach[arm], most), 0
    while pulled == 0 and rounds > 1:
        if run.traits.holds_contest and move.kind == LEAST_EVIDENCE:
            floor = contest_floor(run, move, arm, rounds, t)
        else:
            floor = calls.hold(run, arm, rounds, t)
        if floor < run.game.means[arm]:
            pull_while_above(stream, floor, rounds)
            pulled = stream.n - run.game.pulls[arm]
        rounds = rounds * run.growth if pulled == rounds else rounds // run.growth
    run.reach[arm] = max(rounds, FIRST_REACH)


def hold_leader(run: Run, move: Move, arm: int, rival: float, t: int, most: int) -> None:
    """Pull the arm of highest index at least once. `rival` bounds the other arms' indices."""
    stream, first = run.streams[arm], run.game.pulls[arm]
    most = min(most, rounds_in_sets(run, t)) if run.traits.set_count else most
    if first >= LEAPS_FROM and rival < inf:
        tiers = run.ranking.tiers
        leap_on_index(run, move, arm, t, min(most, tiers.until[tiers.depth] - t + 1))
        if stream.n > first:
            return
    last = first + min(most, run.clock.keyed_until - t + 1, LONGEST_BURST)
    safe_mean = run.safe_mean[arm] if run.traits.set_count else -inf
    while True:
        family.pull_once(stream)
        mean = family.empirical_mean(stream)
        if stream.n >= last or mean < safe_mean or not calls.index(run, mean, stream.n, t) > rival:
            return


def leap_on_index(run: Run, move: Move, arm: int, t: int, most: int) -> None:
    """Pull the arm of highest index in leaps that each use up about 1 / growth of its lead.

    The rest of the lead leaves room for its mean to fall.
    """
    game, stream, end = run.game, run.streams[arm], t + most
    mean, n = game.means[arm], stream.n
    closest, _ = strongest_rival(run, arm)
    tiers = run.ranking.tiers
    rival = tiers.bar[tiers.depth]
    probe = n // 16
    loss = calls.index(run, mean, n, t) - calls.index(run, mean, n + probe, t)
    if run.ranking.keys[run.ranking.places[closest]] > -inf:
        rival_mean, rival_n = game.means[closest], max(game.pulls[closest], 1)
        rival_index = calls.index(run, rival_mean, rival_n, t)
        loss += calls.index(run, rival_mean, rival_n, t + probe) - rival_index
        rival = max(rival, rival_index)
    rounds_per_lead = probe / (run.growth * loss) if loss > 0 else inf

    for _ in range(LEAPS_IN_A_DECISION):
        lead = calls.index(run, mean, n, t) - rival
        if not (lead * rounds_per_lead >= SHORTEST_LEAP and t < end):
            return
        rounds = min(aligned(n, int(min(lead * rounds_per_lead, 4.0 * t))), end - t)
        write_keys(run, move, t + rounds - 1)
        run.clock.keyed_until = 0
        _, bound = strongest_rival(run, arm)
        floor = index_floor(run, arm, mean, n, bound, rounds, t)
        if not floor < mean:
            rounds_per_lead /= run.growth
            continue
        rival = bound
        pull_while_above(stream, floor, rounds)
        t += stream.n - n
        mean, n = family.empirical_mean(stream), stream.n
        if run.traits.set_count and mean < run.safe_mean[arm]:
            return


def aligned(n: int, rounds: int) -> int:
    """Shorten a leap a little to end at a multiple of a power of two, which saves draws."""
    unit = SHORTEST_STRETCH
    while 8 * unit <= rounds:
        unit *= 2
    return ((n + rounds) & -unit) - n


def strongest_rival(run: Run, arm: int) -> tuple[int, float]:
    """Return the shortlisted rival of highest key, and a bound on all the rivals."""
    ranking = run.ranking
    ranking.keys[ranking.places[arm]] = -inf
    place, _ = top_two(ranking.keys, 0, shortlist_size(ranking), 1)
    return ranking.arms[place], max(ranking.keys[place], ranking.tiers.bar[ranking.tiers.depth])


def index_floor(
    run: Run, arm: int, mean: float, n: int, rival: float, rounds: int, t: int
) -> float:
    """Return a mean above which `arm` keeps its lead and its sets for these rounds, or infinity.

    By monotonicity, the worst case for the lead is the arm at the floor with all its pulls made at
    once, against its rivals in the last round. For the sets it is the last round with no pull made.
    """
    sets, last_n, last_t = run.game.sets[arm], n + rounds - 1, t + rounds - 1
    # A rising mean must take the arm into no further set.
    if sets != every_set(run) and calls.sets(run, HIGHEST_MEAN, last_n, t) != sets:
        return inf
    index = calls.index(run, mean, last_n, t)
    if not index > rival:
        return inf

    # A secant step, which is exact for an index of the form mean + bonus.
    probe = min(standard_error(run, mean, n) + 1e-9 * abs(mean), mean - LOWEST_MEAN)
    fall = index - calls.index(run, mean - probe, last_n, t)
    drop = probe * min(0.99 * (index - rival) / fall if fall > 0 else inf, DEEPEST_FLOOR)
    for _ in range(FLOOR_TRIES):
        floor: float = max(mean - drop, LOWEST_MEAN)
        keeps_sets = floor >= run.safe_mean[arm] or calls.sets(run, floor, n, last_t) == sets
        if keeps_sets and calls.index(run, floor, last_n, t) > rival:
            return floor
        drop /= 4
    return inf
