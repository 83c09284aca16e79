"""What the engine derives from the family of rewards that it is linked to."""

from collections.abc import Callable
from math import sqrt
from typing import Any

from sparse_bandits._engine.state.run import Run
from sparse_bandits._engine.state.slots import family, slot

# Beyond any mean, but with a finite divergence.
HUGE = 1e150


def step_while_above(stream: Any, floor: float, most: int) -> None:
    for _ in range(most):
        family.pull_once(stream)
        if not family.empirical_mean(stream) > floor:
            return


pull_while_above: Callable[[Any, float, int], None] = slot(
    lambda _, rewards: rewards.pull_while_above or step_while_above
)
SKIPS: bool = slot(lambda _, rewards: rewards.skips)
# A policy is asked about no mean outside these.
LOWEST_MEAN: float = slot(lambda _, rewards: float(rewards.rewards[0]))
HIGHEST_MEAN: float = slot(lambda _, rewards: float(min(rewards.rewards[1], HUGE)))
# As a share of an index. One that is solved for by iteration is monotone only to within this.
INDEX_ERROR: float = slot(lambda _, rewards: 0.0 if rewards.exact_ceiling else 1e-11)


def standard_error(run: Run, mean: float, n: int) -> float:
    """The scale on which a mean moves, which is not 0 even if all rewards so far were equal."""
    return sqrt(family.variance(mean, run.p.sigma) / n) + family.discrete / n
