"""This module declares slots: globals that the linker fills for each policy and family."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

from sparse_bandits._engine.loading.definition import Definition
from sparse_bandits._families.family import Family


@dataclass(frozen=True)
class Slot:
    fill: Callable[[Definition, Family], object]

    def __bool__(self) -> NoReturn:
        raise TypeError("an engine function runs only as a Linker's clone")


def slot(fill: Callable[[Definition, Family], object]) -> Any:
    return Slot(fill)


def holds_contest(policy: Definition) -> bool:
    return policy.MONOTONE and policy.defines("evidence") and not policy.SET_COUNT


def holds_index(policy: Definition) -> bool:
    return policy.MONOTONE and not policy.defines("evidence")


def leaps(policy: Definition) -> bool:
    return holds_index(policy) or holds_contest(policy) or policy.defines("hold")


policy: Definition = slot(lambda policy, _: policy)
family: Family = slot(lambda _, rewards: rewards)
# As plain globals, these let the compiler drop the branches that a policy never takes.
SET_COUNT: int = slot(lambda policy, _: policy.SET_COUNT)
MONOTONE: bool = slot(lambda policy, _: policy.MONOTONE)
ASKS: bool = slot(lambda policy, _: bool(policy.default_inner) or not policy.defines("choose"))
CONTESTS: bool = slot(lambda policy, _: policy.defines("evidence"))
MERITS: bool = slot(lambda policy, _: policy.defines("merit"))
OFFSETS: bool = slot(lambda policy, _: policy.defines("offset"))
OBSERVES: bool = slot(lambda policy, _: "rewards" in policy.NEEDS)
PROMISES: bool = slot(lambda policy, _: policy.defines("hold") or holds_contest(policy))
HOLDS_CONTEST: bool = slot(lambda policy, _: holds_contest(policy))
HOLDS_INDEX: bool = slot(lambda policy, _: holds_index(policy))
TRACKS_SETS: bool = slot(lambda policy, _: policy.MONOTONE and policy.SET_COUNT > 0)
GROUPS_TIES: bool = slot(lambda policy, rewards: policy.MONOTONE and rewards.discrete)
