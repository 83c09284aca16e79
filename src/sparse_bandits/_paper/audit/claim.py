"""What a claim is: a statement, a test fixed in words, and a function from tables to cases."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from inspect import signature
from math import inf
from typing import Any

import pandas as pd

from sparse_bandits._paper.audit.cases import Cases
from sparse_bandits._paper.audit.control import Control

Check = Callable[..., Cases | tuple[Cases, Cases]]

# A late slope starts at T^(2/3). Before this horizon, round-robins may still be a part of it.
LATE = 10**9
# For a limit that may be neared from the wrong side, or for something that may happen.
NEVER = inf


class Part(StrEnum):
    """The parts of the claims table, in the order of the paper."""

    INTRODUCTION = "Abstract and introduction"
    THEOREM_1 = "Theorem 1"
    REMARKS = "Remarks on Theorem 1"
    THEOREM_3 = "Theorem 3"
    UPPER_BOUND = "Theorems 2 and 4"
    LEMMAS = "Lemmas 1 to 11"
    OPTIMALITY = "Section 5.1"
    VARIANTS = "Section 5.2"
    EXPERIMENTS = "Sections 6 and 7"
    PUBLISHED = "The published abstract"
    BLOG = "The blog summary"


class Cause(StrEnum):
    """Where the fault lies if a claim does not hold as stated."""

    PAPER = "the paper"
    COPY = "possibly our copy of the text"
    UNSTATED = "left unstated"
    BLOG = "the blog summary"
    OURS = "our criterion"


class Severity(StrEnum):
    """How much it matters if a claim does not hold as stated."""

    MAJOR = "major"  # a conclusion changes
    MINOR = "minor"  # the statement needs repair, and the conclusion stands
    SLIP = "slip"  # a typo


class Source(StrEnum):
    """Whose claim it is."""

    PAPER = "paper"
    BLOG = "blog"
    OURS = "ours"


@dataclass(frozen=True)
class Claim:
    """With a `condition` or a `correction`, the check returns a second table of cases under it.

    A condition narrows the claim or settles what it leaves open. A correction changes it.
    """

    check: Check
    order: tuple[Part, float]  # its part, and its place within that
    place: str
    says: str
    test: str
    note: str = ""  # how we read it. It states no result
    control: Control | None = None
    severity: Severity = Severity.MINOR
    cause: Cause = Cause.PAPER
    counted_under: str = ""  # the id of the claim that judges the same sentence or fault
    condition: str = ""
    correction: str = ""
    by_setting: bool = False
    reads_runs: bool = True  # False if it takes only the problems from its study
    refutable_from: float = 0  # the least horizon at which runs can count against it

    @property
    def source(self) -> Source:
        return {Cause.BLOG: Source.BLOG, Cause.OURS: Source.OURS}.get(self.cause, Source.PAPER)

    @property
    def id(self) -> str:
        return self.check.__name__.replace("_", "-")

    @property
    def tables(self) -> list[str]:
        return list(signature(self.check).parameters)

    def cases(self, tables: Mapping[str, pd.DataFrame]) -> tuple[Cases, Cases | None]:
        found = self.check(*(tables[name] for name in self.tables))
        return found if isinstance(found, tuple) else (found, None)


def claim(**fields: Any) -> Callable[[Check], Claim]:
    return lambda check: Claim(check, **fields)
