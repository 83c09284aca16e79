"""What a claim is: a statement, a test fixed in words, and a function from tables to cases."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from inspect import signature
from typing import Any

import pandas as pd

from sparse_bandits._audit.cases import Cases
from sparse_bandits._audit.roles import ROLES

Check = Callable[..., Cases | tuple[Cases, Cases]]


class Cause(StrEnum):
    """Where the fault lies if a claim does not hold as stated."""

    PAPER = "the paper"
    COPY = "possibly our copy of the text"
    UNSTATED = "left unstated"
    BLOG = "the blog summary"


@dataclass(frozen=True)
class Claim:
    """With a `condition` or a `correction`, the check returns a second table of cases under it.

    A condition narrows the claim or settles what it leaves open. A correction changes it.
    """

    check: Check
    place: str
    says: str
    test: str
    cause: Cause = Cause.PAPER
    condition: str = ""
    correction: str = ""
    by_setting: bool = False
    reads_runs: bool = True  # False if it takes only the problems from its study

    @property
    def id(self) -> str:
        return self.check.__name__.replace("_", "-")

    @property
    def tables(self) -> list[str]:
        return list(signature(self.check).parameters)

    @property
    def roles(self) -> list[str]:
        return [name for name, role in ROLES.items() if set(role.tables) & set(self.tables)]

    @property
    def basis(self) -> str:
        return "simulation" if self.roles and self.reads_runs else "calculation"

    def cases(self, tables: Mapping[str, pd.DataFrame]) -> tuple[Cases, Cases | None]:
        found = self.check(*(tables[name] for name in self.tables))
        return found if isinstance(found, tuple) else (found, None)


def claim(**fields: Any) -> Callable[[Check], Claim]:
    return lambda check: Claim(check, **fields)
