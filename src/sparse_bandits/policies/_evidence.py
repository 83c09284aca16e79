"""IMED's rule, with sparse-imed's handicap, worked out on a shortlist of the arms.

An arm's index is N kl(mean, best mean) + log N + handicap, and the leader's is its log N. So an
idle arm matters only once the best mean is under some key, which rises with the leader's N and
falls with the evidence of the weakest good arm. These two are the ranking's clock and level.
"""

from math import inf, log
from typing import Any, NamedTuple

from sparse_bandits._problem import Floats
from sparse_bandits._ranking import (
    SAMPLES,
    SMALL,
    adapt_span,
    listed,
    narrow,
    next_span,
    pivot_of,
    sample_place,
    scale_of,
    widen,
)
from sparse_bandits.contract import Game, Told, is_in, kl, kl_upper

# In units of the index. It keeps rounding from making a promise false.
MARGIN = 1e-9
USER = -1  # of the ranking


class Contest(NamedTuple):
    """The arms that take part, and their handicap. With s and offset at 0 there is none."""

    among: int
    only: Any  # whether each arm may, or None
    s: int
    offset: float


def evidence_of_good(mean: float, n: int, p: Told) -> float:
    return n * kl(mean if mean > p.threshold else p.threshold, p.threshold, p)  # with no branch


def handicap(mean: float, n: int, weakest: float, contest: Contest, p: Told) -> float:
    """The offset, and the evidence to be overturned for the arm to be among the s best."""
    if contest.s == 0:
        return 0.0
    # An arm pulled once gets no offset: an unlucky best arm would wait the longer.
    return contest.offset * (1 - 1 / n) + max(weakest - evidence_of_good(mean, n, p), 0.0)


def least_ruled_out(contest: Contest, game: Game, p: Told) -> tuple[int, int, float]:
    """The arm of least index, the leader, and the evidence of the weakest good arm."""
    leader, weakest = shortlist(contest, game, p)
    chosen, best, least = leader, game.means[leader], log(game.pulls[leader])
    for place in range(listed(game.ranking)):
        arm = game.ranking.arms[place]
        if takes_part(arm, contest, game):
            mean, n = game.means[arm], game.pulls[arm]
            index = n * kl(mean, best, p) + handicap(mean, n, weakest, contest, p)
            if index <= least:  # this spares most logarithms
                index += log(n)
                if index < least or (index == least and chosen != leader and arm < chosen):
                    chosen, least = arm, index
    return chosen, leader, weakest


def floor_of(held: int, low: float, rounds: int, contest: Contest, game: Game, p: Told) -> float:
    """A mean from `low` up above which `held` leads, and every other index stays above its own."""
    tiers, last_n = game.ranking.tiers, game.pulls[held] + rounds - 1
    depth = tiers.depth if tiers.user == USER else 0
    while last_n > tiers.until[depth]:
        depth -= 1
    while True:
        weakest = weakest_evidence(tiers.size[depth], held, low, contest, game, p)
        if weakest >= tiers.level[depth]:
            break
        depth -= 1
    floor: float = max(low, tiers.bar[depth])
    own_index = log(last_n)
    for place in range(tiers.size[depth]):
        arm = game.ranking.arms[place]
        if arm != held and takes_part(arm, contest, game):
            floor = max(floor, mean_to_rule_out(arm, own_index, weakest, contest, game, p))
    return floor


def mean_to_rule_out(
    arm: int, level: float, weakest: float, contest: Contest, game: Game, p: Told
) -> float:
    """The best mean above which this arm's index exceeds `level`."""
    mean, n = game.means[arm], game.pulls[arm]
    if n == 0:
        return inf
    lacking = max(level + MARGIN - log(n) - handicap(mean, n, weakest, contest, p), 0.0)
    return kl_upper(mean, lacking / n, p)


def shortlist(contest: Contest, game: Game, p: Told) -> tuple[int, float]:
    """Make the ranking's last tier one that holds. Returns the leader and the weakest evidence."""
    ranking = game.ranking
    tiers = ranking.tiers
    if tiers.user != USER:
        tiers.user, tiers.depth = USER, 0
    while True:
        depth, leader = tiers.depth, leader_of(contest, game)
        weakest = weakest_evidence(listed(ranking), -1, 0.0, contest, game, p)
        ahead = leader >= 0 and game.means[leader] > tiers.bar[depth]
        in_time = game.pulls[leader] <= tiers.until[depth]
        if depth == 0 or (ahead and in_time and weakest >= tiers.level[depth]):
            break
        widen(ranking, not in_time)
    while listed(ranking) > SMALL + 2 * contest.s and narrowed(leader, weakest, contest, game, p):
        pass
    return leader, weakest


def narrowed(leader: int, weakest: float, contest: Contest, game: Game, p: Told) -> bool:
    ranking, size = game.ranking, listed(game.ranking)
    until = game.pulls[leader] + next_span(ranking) - 1
    own_index = log(until)
    level = min(weakest, own_index)  # more than this is of no use, and is less sure to last
    for sample in range(SAMPLES):
        place = sample_place(ranking, sample)
        ranking.keys[place] = key_of(ranking.arms[place], own_index, level, contest, game, p)
    pivot = pivot_of(ranking)
    if not pivot < game.means[leader]:
        if pivot < inf:
            adapt_span(ranking, scale_of(size), False)
        return False
    for place in range(size):
        ranking.keys[place] = key_of(ranking.arms[place], own_index, level, contest, game, p)
    return narrow(ranking, pivot, until, level)


def key_of(
    arm: int, own_index: float, level: float, contest: Contest, game: Game, p: Told
) -> float:
    if not allowed(arm, contest.only):
        return -inf
    evidence = evidence_of_good(game.means[arm], game.pulls[arm], p) if contest.s > 0 else 0.0
    if evidence > 0 and evidence >= level:
        return inf  # so that the s most evidently good are listed
    return mean_to_rule_out(arm, own_index, level, contest, game, p)


def leader_of(contest: Contest, game: Game) -> int:
    leader, best = -1, -inf
    for place in range(listed(game.ranking)):
        arm = game.ranking.arms[place]
        mean = game.means[arm]
        ahead = mean > best or (mean == best and arm < leader)
        if ahead and takes_part(arm, contest, game):
            leader, best = arm, mean
    return leader


def weakest_evidence(
    size: int, held: int, low: float, contest: Contest, game: Game, p: Told
) -> float:
    """The s-th greatest evidence of being good among the first arms, with `held` at `low`."""
    if contest.s == 0:
        return 0.0
    found, count = game.ranking.keys, 0
    for place in range(size):
        arm = game.ranking.arms[place]
        mean = low if arm == held else game.means[arm]
        found[count] = evidence_of_good(mean, game.pulls[arm], p)
        count += found[count] > 0
    return nth_greatest(found, count, contest.s - 1) if count >= contest.s else 0.0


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


def takes_part(arm: int, contest: Contest, game: Game) -> bool:
    return allowed(arm, contest.only) and is_in(contest.among, arm, game)


def allowed(arm: int, only: Any) -> bool:
    if only is None:
        return True
    return bool(only[arm])
