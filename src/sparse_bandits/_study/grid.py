"""Expands a study file into labelled cells, refusing a bad one before any work."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, product
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

from sparse_bandits._checks import MAX_HORIZON, MAX_RUNS, MAX_SEED, whole_number
from sparse_bandits._engine.checkpoints import log_spaced
from sparse_bandits._engine.simulation import require_storable
from sparse_bandits._problem import Problem, decimal_difference, good_arms
from sparse_bandits._study.cells import Cell
from sparse_bandits._study.means_file import read_means
from sparse_bandits._study.spec import (
    TWO_LEVEL_KEYS,
    PolicyGrid,
    ProblemGrid,
    StudySpec,
    as_list,
    read_spec,
)
from sparse_bandits.policies._loading import SUFFIX
from sparse_bandits.policies._registry import (
    Policy,
    parameters_on,
    policy,
    rule_of,
    settings_text,
)

MAX_CELLS = 10**5
MAX_STUDY_ARMS = 10**7  # over all of a study's problems
MEANS_IN_A_LABEL = 6


class Setting(NamedTuple):
    """What the policies of a study are compared on."""

    problem: Problem
    gap: float | None  # the paper's Delta_s
    seed: int


class Player(NamedTuple):
    policy: Policy
    horizon: int


@dataclass(frozen=True)
class Study:
    name: str
    settings: dict[str, Setting]
    players: dict[str, Player]
    runs: int
    max_decisions: int
    audit: str | None  # its role in the audit of the paper

    def cells(self) -> Iterator[tuple[str, str, Cell]]:
        """Each cell, after the labels of its problem and its policy."""
        for (where, setting), (who, player) in product(self.settings.items(), self.players.items()):
            yield where, who, Cell(setting.problem, player.policy, player.horizon, setting.seed)


def read_study(path: Path) -> Study:
    try:
        return _expand(path, read_spec(path))
    except (ValueError, TypeError) as error:
        raise ValueError(f"{path}: {error}") from None


def _expand(path: Path, spec: StudySpec) -> Study:
    runs = whole_number("runs", spec.runs, 1, MAX_RUNS)
    max_decisions = whole_number("max_decisions", spec.max_decisions, 1, MAX_HORIZON)
    problems = sum(_size(_problem_axes(grid)) for grid in spec.problems) * len(spec.seed)
    policies = sum(_size(_policy_axes(grid, spec)) for grid in spec.policies)
    if problems * policies > MAX_CELLS:
        raise ValueError(f"the grid has {problems * policies:,} cells; the limit is {MAX_CELLS:,}")

    settings, players = _settings(spec, path.parent), _players(spec, path.parent)
    study = Study(path.stem, settings, players, runs, max_decisions, spec.audit)
    for _, _, cell in study.cells():
        parameters_on(cell.policy, cell.problem)
    d = max(setting.problem.d for setting in study.settings.values())
    for player in study.players.values():
        phases = rule_of(player.policy).PHASES
        require_storable(runs, d, len(log_spaced(player.horizon)), len(phases))
    return study


def _problem_axes(grid: ProblemGrid) -> dict[str, Any]:
    axes = {key: axis for key, axis in grid if axis is not None}
    return axes | ({"means": [grid.means]} if grid.means else {})


def _policy_axes(grid: PolicyGrid, spec: StudySpec) -> dict[str, Any]:
    axes = {key: as_list(axis) for key, axis in sorted((grid.model_extra or {}).items())}
    for key, axis in axes.items():
        if not axis:
            raise ValueError(f"policies.{key}: the list is empty")
    return {"name": grid.name, **axes, "horizon": grid.horizon or spec.horizon}


def _size(axes: dict[str, Any]) -> int:
    return prod(len(axis) for axis in axes.values())


def _points(axes: dict[str, Any]) -> Iterator[dict[str, Any]]:
    return (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))


def _settings(spec: StudySpec, folder: Path) -> dict[str, Setting]:
    seeds = [whole_number("seed", seed, 0, MAX_SEED) for seed in spec.seed]
    several_seeds = len(set(seeds)) > 1
    settings: dict[str, Setting] = {}
    arms = 0
    for point in chain.from_iterable(_points(_problem_axes(grid)) for grid in spec.problems):
        problem = _problem(point, folder)
        arms += problem.d * len(seeds)
        if arms > MAX_STUDY_ARMS:
            raise ValueError(f"problems: the limit is {MAX_STUDY_ARMS:,} arms in all")
        gap = point.get("gap", _weakest_gap(problem))
        for seed in seeds:
            setting = Setting(problem, gap, seed)
            label = name = _problem_label(point, problem, seed if several_seeds else None)
            copy = 1
            while settings.setdefault(label, setting) != setting:
                copy += 1
                label = f"{name} #{copy}"
    return settings


def _problem(point: dict[str, Any], folder: Path) -> Problem:
    if "means_file" in point:
        means = read_means(folder / point["means_file"])
    elif "means" in point:
        means = point["means"]
    else:
        means = Problem.two_level(*(point[key] for key in TWO_LEVEL_KEYS)).means.tolist()
    problem = Problem(means, point["sigma"], point["threshold"], point["family"])
    if problem.s != point.get("s", problem.s):
        raise ValueError(
            f"threshold = {problem.threshold} leaves {problem.s} good arms, not s = {point['s']}"
        )
    return problem


def _weakest_gap(problem: Problem) -> float | None:
    good = problem.means[good_arms(problem)]
    return decimal_difference(good.max(), good.min()) if len(good) else None


def _problem_label(point: dict[str, Any], problem: Problem, seed: int | None) -> str:
    shown: dict[str, Any] = {key: point[key] for key in TWO_LEVEL_KEYS if key in point}
    if "means_file" in point:
        shown = {"means": point["means_file"]}
    elif "means" in point and problem.d <= MEANS_IN_A_LABEL:
        shown = {"means": f"({' '.join(f'{mean:g}' for mean in problem.means)})"}
    elif "means" in point:
        shown = {"d": problem.d, "s": problem.s}
    for key in ("sigma", "threshold", "family"):
        if [point[key]] != ProblemGrid.model_fields[key].default:
            shown[key] = point[key]
    return settings_text(shown if seed is None else shown | {"seed": seed})


def _beside(folder: Path, name: object) -> object:
    """A policy's file is found from the study file's folder."""
    return folder / name if isinstance(name, str) and name.lower().endswith(SUFFIX) else name


def _players(spec: StudySpec, folder: Path) -> dict[str, Player]:
    entries: list[tuple[str, Player]] = []
    for grid in spec.policies:
        axes = _policy_axes(grid, spec)
        for point in _points(axes):
            horizon = whole_number("horizon", point.pop("horizon"), 1, MAX_HORIZON)
            varied = {key: value for key, value in point.items() if len(axes[key]) > 1}
            point |= {key: _beside(folder, point[key]) for key in ("name", "inner") if key in point}
            played = policy(point.pop("name"), **point)
            label = grid.label or str(played)
            if grid.label and varied:
                label += f"({settings_text(varied)})"
            entries.append((label, Player(played, horizon)))

    entries = list(dict.fromkeys(entries))
    uses = Counter(label for label, _ in entries)
    players: dict[str, Player] = {}
    for label, player in entries:
        unique = label if uses[label] == 1 else f"{label} [T={player.horizon}]"
        if players.setdefault(unique, player) != player:
            raise ValueError(f"policies: two different policies have the label {label!r}")
    return players
