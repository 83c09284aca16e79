"""IMED that knows s: ours, and not the paper's. Its optimality is measured, not proved.

For an arm outside the s most evidently good to be the best, one of those must be bad. So its index
also has the evidence that would be overturned. docs/policies.md explains the rule.
"""

from math import inf
from typing import Annotated

from pydantic import Field

from sparse_bandits._model import Count, Model, Number
from sparse_bandits.contract import ANY, Game, Move, Told, kl, kl_upper, pull
from sparse_bandits.policies._evidence import Contest, evidence_of_good, floor_of, least_ruled_out

# Good arms whose evidence is within this of the weakest's would all have to be raised with it.
LEVEL_WIDTH = 1.0
# A good arm is priced at the mean that is this much evidence above its own, or one that started
# badly would never be found cheap.
OPTIMISM = 1 / 3


class Parameters(Model):
    # Added to every index but the leader's. At 0, and with s = d, the policy is close to IMED.
    offset: Annotated[Number, Field(ge=0, le=10)] = 1.5
    s: Count | None = None


def cheaper_than(arm: int, weakest: float, best: float, game: Game, p: Told) -> int:
    """The arm from which to buy the evidence that an outside `arm` lacks: itself, or a good one.

    This is the programme's optimality condition. A unit of evidence costs a pull's regret over its
    divergence, summed either over the outside arms or over the good arms that have the least.
    """
    saving, likeliest, highest, weakest_met = 0.0, arm, p.threshold, False
    for other in range(p.d):
        mean, n = game.means[other], game.pulls[other]
        good = evidence_of_good(mean, n, p)
        is_weakest = good == weakest and not weakest_met
        weakest_met |= is_weakest
        if mean < best:
            hope = min(kl_upper(mean, OPTIMISM / n, p), best)
            if good <= weakest and hope > highest:
                likeliest, highest = other, hope
            if good < weakest:
                saving += (best - mean) / kl(mean, best, p)
            elif not is_weakest and good <= weakest + LEVEL_WIDTH:
                saving -= (best - hope) / kl(hope, p.threshold, p)
    return likeliest if saving * kl(highest, p.threshold, p) > best - highest else arm


def choose(t: int, game: Game, p: Told) -> Move:
    if t <= p.d:
        return pull(t - 1, phase=0)
    arm, leader, weakest = least_ruled_out(Contest(ANY, None, p.s, p.offset), game, p)
    if arm != leader and evidence_of_good(game.means[arm], game.pulls[arm], p) < weakest:
        arm = cheaper_than(arm, weakest, game.means[leader], game, p)
    return pull(arm, phase=1)


def hold(arm: int, rounds: int, t: int, game: Game, p: Told) -> float:
    # The held arm's own evidence can only be greater than it is now at this lower mean.
    mean = game.means[arm]
    low = (mean + p.threshold) / 2 if mean > p.threshold else -inf
    return floor_of(arm, low, rounds, Contest(ANY, None, p.s, p.offset), game, p)
