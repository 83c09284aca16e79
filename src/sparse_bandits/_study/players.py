"""Expands a study's `policies` into labelled players."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sparse_bandits._checks import MAX_HORIZON, whole_number
from sparse_bandits._study.axes import Axes, Point, points
from sparse_bandits._study.spec import PolicyGrid, as_list
from sparse_bandits.policies._loading import SUFFIX
from sparse_bandits.policies._registry import Policy, policy, settings_text

FILE_KEYS = ("name", "inner")


@dataclass(frozen=True)
class Player:
    policy: Policy
    horizon: int
    point: Point = field(compare=False)  # its place in the grid; `name` is its label, if any


def policy_axes(grid: PolicyGrid, horizons: list[int]) -> Axes:
    axes: Axes = {key: as_list(axis) for key, axis in sorted((grid.model_extra or {}).items())}
    for key, axis in axes.items():
        if not axis:
            raise ValueError(f"{key}: the list is empty")
    return {"name": grid.name, **axes, "horizon": grid.horizon or horizons}


def players_of(grids: list[PolicyGrid], horizons: list[int], folder: Path) -> dict[str, Player]:
    entries: list[tuple[str, Player]] = []
    for grid in grids:
        axes = policy_axes(grid, horizons)
        for point in points(axes):
            horizon = whole_number("horizon", point.pop("horizon"), 1, MAX_HORIZON)
            found = point | {key: _beside(folder, point[key]) for key in FILE_KEYS if key in point}
            played = policy(found.pop("name"), **found)
            validated = dict(played._parameters)
            point = {key: validated.get(key, value) for key, value in point.items()}
            varied = {key: value for key, value in point.items() if len(axes[key]) > 1}
            label = grid.label or str(played)
            if grid.label and varied:
                label += f"({settings_text(varied)})"
            point |= {"name": grid.label or played.name, "horizon": horizon}
            entries.append((label, Player(played, horizon, point)))

    entries = list(dict.fromkeys(entries))
    uses = Counter(label for label, _ in entries)
    players: dict[str, Player] = {}
    for label, player in entries:
        unique = label if uses[label] == 1 else f"{label} [T={player.horizon}]"
        if players.setdefault(unique, player) != player:
            raise ValueError(f"two different policies have the label {label!r}")
    return players


def _beside(folder: Path, name: object) -> Any:
    """A policy's file is found from the study file's folder."""
    return folder / name if isinstance(name, str) and name.lower().endswith(SUFFIX) else name
