"""A grid: a list of values for each key."""

from collections.abc import Iterator
from itertools import product
from math import prod
from typing import Any

Point = dict[str, Any]
Axes = dict[str, list[Any]]


def size(axes: Axes) -> int:
    return prod(len(axis) for axis in axes.values())


def points(axes: Axes) -> Iterator[Point]:
    return (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))
