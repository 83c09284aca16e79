"""Lets one arm stand for all that have the same pulls and mean.

With whole rewards thousands of arms are such twins, and no bound on a score can tell them apart.
Ties go to the lowest number, so only the first of them can be chosen. It alone is in the ranking,
and the others wait under it in a skew heap. A table by (pulls, mean) finds an arm's twins; where an
entry is overwritten, twins stay in two heaps, which affects speed alone.
"""

import numpy as np

from sparse_bandits._engine.state.ranking import NO_ARM, SMALL, hide, is_hidden, reveal, swap
from sparse_bandits._engine.state.run import Run
from sparse_bandits._engine.state.slots import TWINS, policy
from sparse_bandits._families.bits import bits_at
from sparse_bandits._families.family import Ints

# The columns of `twins`: an arm's children, its parent if it is hidden, the size of the heap whose
# root it is, and the table.
LEFT, RIGHT, PARENT, MEMBERS, FIRST = range(5)


def gather_twins(run: Run) -> None:
    """Before the ranking is used."""
    ranking, twins = run.ranking, run.ranking.twins
    if TWINS and not ranking.tiers.gathered and run.p.d > SMALL:
        ranking.tiers.gathered, ranking.tiers.depth, run.clock.keyed_until = True, 0, 0
        for arm in range(run.p.d):
            twins[arm, LEFT] = twins[arm, RIGHT] = twins[arm, FIRST] = NO_ARM
            twins[arm, MEMBERS] = 1
        for arm in range(run.p.d):
            join_twins(run, arm)


def regroup(run: Run, arm: int) -> None:
    """After an arm is pulled. If it is then the first of its twins, the caller promotes it."""
    ranking, tiers = run.ranking, run.ranking.tiers
    if not (TWINS and tiers.gathered):
        return
    if is_hidden(ranking, arm):  # the policy named it, as in a round-robin
        tiers.gathered, tiers.depth, tiers.size[0] = False, 0, run.p.d
        return
    if has_twins(run, arm):
        place = ranking.places[arm]
        key = ranking.keys[place]
        swap(ranking, place, ranking.places[part_from_twins(run, arm)])
        ranking.keys[place] = key
    join_twins(run, arm)


def single_out(run: Run, arm: int) -> None:
    """Take a hidden arm from its heap before it changes, so that the twins can stay gathered."""
    ranking, twins = run.ranking, run.ranking.twins
    if not (TWINS and is_hidden(ranking, arm)):
        return
    first = parent = twins[arm, PARENT]
    while is_hidden(ranking, first):
        first = twins[first, PARENT]
    heir = meld(twins, twins[arm, LEFT], twins[arm, RIGHT])
    twins[parent, LEFT if twins[parent, LEFT] == arm else RIGHT] = heir
    if heir != NO_ARM:
        twins[heir, PARENT] = parent
    twins[arm, LEFT] = twins[arm, RIGHT] = NO_ARM
    twins[arm, MEMBERS], twins[first, MEMBERS] = 1, twins[first, MEMBERS] - 1
    reveal(ranking, arm)


def has_twins(run: Run, arm: int) -> bool:
    return stands_for(run, arm) > 1


def stands_for(run: Run, arm: int) -> int:
    """So many arms, itself among them."""
    return int(run.ranking.twins[arm, MEMBERS]) if TWINS and run.ranking.tiers.gathered else 1


def part_from_twins(run: Run, arm: int) -> int:
    """The next of them, which is now the first but is still hidden."""
    twins = run.ranking.twins
    heir = meld(twins, twins[arm, LEFT], twins[arm, RIGHT])
    twins[arm, LEFT] = twins[arm, RIGHT] = NO_ARM
    twins[arm, MEMBERS], twins[heir, MEMBERS] = 1, twins[arm, MEMBERS] - 1
    twins[entry_of(run, heir), FIRST] = heir
    return heir


def join_twins(run: Run, arm: int) -> None:
    ranking, twins, first = run.ranking, run.ranking.twins, arm
    if run.game.pulls[arm] > 0 and policy.enters(arm, run.game):
        entry = entry_of(run, arm)
        twin = twins[entry, FIRST]
        if twin != NO_ARM and are_twins(run, arm, twin) and not is_hidden(ranking, twin):
            first = meld(twins, arm, twin)
            twins[first, MEMBERS] = twins[arm, MEMBERS] + twins[twin, MEMBERS]
            hide(ranking, max(arm, twin))
        twins[entry, FIRST] = first
    reveal(ranking, first)


def are_twins(run: Run, one: int, other: int) -> bool:
    pulls, means = run.game.pulls, run.game.means
    return bool(one != other and pulls[one] == pulls[other] and means[one] == means[other])


def entry_of(run: Run, arm: int) -> int:
    mean_bits = np.float64(run.game.means[arm]).view(np.uint64)
    return int(bits_at(mean_bits, run.game.pulls[arm]) % np.uint64(run.p.d))


def meld(twins: Ints, one: int, other: int) -> int:
    """Make one heap of two, and give its root."""
    root = parent = min(one, other)
    waiting = max(one, other)
    while waiting != NO_ARM:
        child = twins[parent, RIGHT]
        twins[parent, RIGHT], twins[parent, LEFT] = twins[parent, LEFT], min(child, waiting)
        twins[min(child, waiting), PARENT] = parent
        parent, waiting = min(child, waiting), max(child, waiting)
    return root
