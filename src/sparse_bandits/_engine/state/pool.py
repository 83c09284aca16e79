"""This module computes H(n), the sum over the arms of min(N, n), in O(log d).

A pool holds the arms' pull counts N in increasing order, from row 1, and a Fenwick tree of their
sums. After row d it is padded to a power of two with counts that no arm can reach.
"""

import numpy as np

from sparse_bandits._engine.state.ranking import FOREVER
from sparse_bandits._families.family import Ints

PULLS, SUM = range(2)


def new_pool(d: int) -> Ints:
    pool = np.zeros((2 ** (d + 1).bit_length(), 2), np.int64)
    pool[d + 1 :, PULLS] = FOREVER
    return pool


def pooled(pool: Ints, n: int, d: int) -> int:
    """Return H(n)."""
    count, total = up_to(pool, n)
    return total + (d - count) * n


def up_to(pool: Ints, n: int) -> tuple[int, int]:
    """Return the number of arms with at most n pulls, and the sum of their pulls."""
    count, total, step = 0, 0, len(pool) >> 1
    while step:
        place = np.uint64(count + step)
        within = pool[place, PULLS] <= n
        count, total, step = count + within * step, total + within * pool[place, SUM], step >> 1
    return count, total


def raise_pulls(pool: Ints, before: int, after: int) -> None:
    """Raise one arm's count. Each step raises the last of equal counts up to the next count."""
    while before < after:
        place, _ = up_to(pool, before)
        raised = pool[place, PULLS] = min(pool[place + 1, PULLS], after)
        while place < len(pool):
            pool[place, SUM] += raised - before
            place += place & -place
        before = raised
