"""This module declares slots: globals that the linker fills for each policy and family."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

from sparse_bandits._engine.loading.definition import Definition
from sparse_bandits._families.family import Family


@dataclass(frozen=True)
class Slot:
    fill: Callable[[Definition | None, Family], object]

    def __bool__(self) -> NoReturn:
        raise TypeError("an engine function runs only as a Linker's clone")


def slot(fill: Callable[[Definition | None, Family], object]) -> Any:
    return Slot(fill)


policy: Definition = slot(lambda policy, _: policy)
family: Family = slot(lambda _, rewards: rewards)
