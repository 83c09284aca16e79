"""Expands a study's `problems` into labelled settings."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from sparse_bandits._checks import MAX_ARMS, whole_number
from sparse_bandits._problem import Problem, decimal_difference, good_arms
from sparse_bandits._study.axes import Axes, Point, points, size
from sparse_bandits._study.means_file import read_means
from sparse_bandits._study.spec import TWO_LEVEL_KEYS, ProblemGrid
from sparse_bandits.policies._registry import settings_text

MAX_STUDY_ARMS = 10**7  # over all of a study's problems
MEANS_IN_A_LABEL = 6
SHARED_KEYS = ("sigma", "threshold", "family")


@dataclass(frozen=True)
class Setting:
    """What the policies of a study are compared on."""

    problem: Problem
    gap: float | None  # the paper's Delta_s
    seed: int
    point: Point = field(compare=False)  # its place in the grid


def problem_axes(grid: ProblemGrid) -> Axes:
    axes = {key: axis for key, axis in grid if axis is not None}
    return axes | ({"means": [grid.means]} if grid.means else {})


def settings_of(grids: list[ProblemGrid], seeds: list[int], folder: Path) -> dict[str, Setting]:
    means_in = cache(lambda name: read_means(folder / name))
    arms = 0
    for axes in map(problem_axes, grids):
        lists = axes.get("means") or map(means_in, axes.get("means_file", []))
        counts = [whole_number("d", d, 1, MAX_ARMS) for d in axes.get("d") or map(len, lists)]
        arms += sum(counts) * size(axes) // len(counts) * len(seeds)
        if arms > MAX_STUDY_ARMS:
            raise ValueError(f"the limit is {MAX_STUDY_ARMS:,} arms in all")

    settings: dict[str, Setting] = {}
    several_seeds = len(set(seeds)) > 1
    for point in (point for grid in grids for point in points(problem_axes(grid))):
        if "means_file" in point:
            point["means"] = means_in(point["means_file"])
        problem = _problem(point)
        gap = point["gap"] if "gap" in point else _weakest_gap(problem)
        for seed in seeds:
            place = _place(point, problem) | ({"seed": seed} if several_seeds else {})
            setting = Setting(problem, gap, seed, place)
            label = name = label_of(place)
            copy = 1
            while settings.setdefault(label, setting) != setting:
                copy += 1
                label = f"{name} #{copy}"
    return settings


def label_of(place: Point) -> str:
    defaults = {key: ProblemGrid.model_fields[key].default[0] for key in SHARED_KEYS}
    return settings_text({key: value for key, value in place.items() if value != defaults.get(key)})


def _problem(point: Point) -> Problem:
    means = point.get("means") or Problem.two_level(*(point[key] for key in TWO_LEVEL_KEYS)).means
    problem = Problem(means, *(point[key] for key in SHARED_KEYS))
    if problem.s != point.get("s", problem.s):
        raise ValueError(
            f"threshold = {problem.threshold} leaves {problem.s} good arms, not s = {point['s']}"
        )
    return problem


def _weakest_gap(problem: Problem) -> float | None:
    good = problem.means[good_arms(problem)]
    return decimal_difference(good.max(), good.min()) if len(good) else None


def _place(point: Point, problem: Problem) -> Point:
    shown: Point = {key: point[key] for key in TWO_LEVEL_KEYS if key in point}
    if "means_file" in point:
        shown = {"means": point["means_file"]}
    elif "means" in point and problem.d <= MEANS_IN_A_LABEL:
        shown = {"means": f"({' '.join(f'{mean:g}' for mean in problem.means)})"}
    elif "means" in point:
        shown = {"d": problem.d, "s": problem.s}
    return shown | {key: point[key] for key in SHARED_KEYS}
