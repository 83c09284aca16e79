"""The arm of least key, kept up to date in O(log d). Ties go to the lowest number.

A node holds the least of its two children. A key and its arm share one number, the key above.
"""

import numpy as np

from sparse_bandits._checks import MAX_ARMS
from sparse_bandits._problem import Ints
from sparse_bandits._ranking import FOR_EVER

ARM_BITS = MAX_ARMS.bit_length()
ABSENT = FOR_EVER  # the key of an arm that takes no part


def new_tournament(d: int) -> Ints:
    return np.full(2 * d, ABSENT << ARM_BITS)


def set_key(tree: Ints, arm: int, key: int) -> None:
    node, entry = len(tree) // 2 + arm, key << ARM_BITS | arm * (key != ABSENT)
    while node > 0 and tree[node] != entry:
        tree[node] = entry
        entry = min(entry, tree[node ^ 1])
        node >>= 1


def least_key(tree: Ints) -> int:
    return int(tree[1] >> ARM_BITS)


def least_arm(tree: Ints) -> int:
    return int(tree[1] & (1 << ARM_BITS) - 1)
