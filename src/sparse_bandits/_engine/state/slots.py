"""The engine is written against these slots, which the linker fills for a policy and a family."""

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


def holds_contest(its: Definition) -> bool:
    return its.MONOTONE and its.defines("evidence") and not its.SET_COUNT


def holds_index(its: Definition) -> bool:
    return its.MONOTONE and not its.defines("evidence")


def leaps(its: Definition) -> bool:
    return holds_index(its) or holds_contest(its) or its.defines("hold")


policy: Definition = slot(lambda its, _: its)
family: Family = slot(lambda _, rewards: rewards)
# As plain globals, these let the compiler drop the branches that a policy never takes.
SET_COUNT: int = slot(lambda its, _: its.SET_COUNT)
MONOTONE: bool = slot(lambda its, _: its.MONOTONE)
ASKS: bool = slot(lambda its, _: bool(its.default_inner) or not its.defines("choose"))
CONTESTS: bool = slot(lambda its, _: its.defines("evidence"))
MERITS: bool = slot(lambda its, _: its.defines("merit"))
OFFSETS: bool = slot(lambda its, _: its.defines("offset"))
OBSERVES: bool = slot(lambda its, _: "rewards" in its.NEEDS)
PROMISES: bool = slot(lambda its, _: its.defines("hold") or holds_contest(its))
HOLDS_CONTEST: bool = slot(lambda its, _: holds_contest(its))
HOLDS_INDEX: bool = slot(lambda its, _: holds_index(its))
TRACKS_SETS: bool = slot(lambda its, _: its.MONOTONE and its.SET_COUNT > 0)
TWINS: bool = slot(lambda its, rewards: its.MONOTONE and rewards.discrete)
