"""IMED that knows s: ours, and not the paper's. Its optimality is measured, not proved.

For an arm outside the s most evidently good to be the best, one of those must be bad. So its index
also has the evidence that would be overturned. docs/policies.md explains the rule.
"""

from math import inf
from typing import Annotated

import numpy as np
from pydantic import Field

from sparse_bandits._model import Count, Model, Number
from sparse_bandits._problem import Floats
from sparse_bandits.contract import Game, Move, Told, kl, kl_upper, pull
from sparse_bandits.policies._evidence import floor_of, leader_of, least_ruled_out

# Good arms whose evidence is within this of the weakest's would all have to be raised with it.
LEVEL_WIDTH = 1.0
# A good arm is priced at the mean that is this much evidence above its own, or one that started
# badly would never be found cheap.
OPTIMISM = 1 / 3


class Parameters(Model):
    # Added to every index but the leader's. At 0, and with s = d, the policy is close to IMED.
    offset: Annotated[Number, Field(ge=0, le=10)] = 1.5
    s: Count | None = None


def evidence_of_good(mean: float, n: int, p: Told) -> float:
    return n * kl(mean, p.threshold, p) if mean > p.threshold else 0.0


def evidence(game: Game, p: Told) -> Floats:
    good = np.empty(p.d)
    for arm in range(p.d):
        good[arm] = evidence_of_good(game.means[arm], game.pulls[arm], p)
    return good


def weakest_good(good: Floats, p: Told) -> int:
    """The arm whose evidence is the s-th greatest."""
    return int(np.argsort(good)[p.d - p.s])


def handicaps(good: Floats, weakest: int, game: Game, p: Told) -> Floats:
    overturned = np.empty(len(good))
    for arm in range(len(good)):
        # An arm pulled once gets no offset: an unlucky best arm would wait the longer.
        offset = p.offset * (1 - 1 / max(game.pulls[arm], 1))
        overturned[arm] = offset + max(good[weakest] - good[arm], 0.0)
    return overturned


def cheaper_than(arm: int, good: Floats, weakest: int, best: float, game: Game, p: Told) -> int:
    """The arm from which to buy the evidence that an outside `arm` lacks: itself, or a good one.

    This is the programme's optimality condition. A unit of evidence costs a pull's regret over its
    divergence, summed either over the outside arms or over the good arms that have the least.
    """
    saving, likeliest, highest = 0.0, arm, p.threshold
    for other in range(p.d):
        mean = game.means[other]
        if mean < best:
            hope = min(kl_upper(mean, OPTIMISM / game.pulls[other], p), best)
            if good[other] <= good[weakest] and hope > highest:
                likeliest, highest = other, hope
            if good[other] < good[weakest]:
                saving += (best - mean) / kl(mean, best, p)
            elif other != weakest and good[other] <= good[weakest] + LEVEL_WIDTH:
                saving -= (best - hope) / kl(hope, p.threshold, p)
    return likeliest if saving * kl(highest, p.threshold, p) > best - highest else arm


def choose(t: int, game: Game, p: Told) -> Move:
    if t <= p.d:
        return pull(t - 1, phase=0)
    good = evidence(game, p)
    weakest = weakest_good(good, p)
    overturned = handicaps(good, weakest, game, p)
    arm, leader = least_ruled_out(overturned, game, p), leader_of(overturned, game, p)
    if arm != leader and good[arm] < good[weakest]:
        arm = cheaper_than(arm, good, weakest, game.means[leader], game, p)
    return pull(arm, phase=1)


def hold(arm: int, rounds: int, t: int, game: Game, p: Told) -> float:
    # The held arm's own evidence can only be greater than it is now at this lower mean.
    mean, good = game.means[arm], evidence(game, p)
    low = (mean + p.threshold) / 2 if mean > p.threshold else -inf
    good[arm] = evidence_of_good(low, game.pulls[arm], p)
    return max(low, floor_of(arm, rounds, handicaps(good, weakest_good(good, p), game, p), game, p))
