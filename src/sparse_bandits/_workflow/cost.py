"""Estimate the CPU time of a study's missing runs by timing pilot runs on some of its cells."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from sparse_bandits._engine.loading.errors import described
from sparse_bandits._engine.pilot import pilot
from sparse_bandits._studies.jobs import Grid

MAX_PILOTS = 8  # for each policy of a study, whatever its parameters
UNITS = (("days", 86_400), ("hours", 3600), ("minutes", 60))


class PendingCell(NamedTuple):
    problem: str
    policy: str
    draw: int
    runs: int


def cost_lines(grids: Iterable[Grid], lacking: Mapping[str, int]) -> Iterator[str]:
    """Yield each study's cost, given the missing runs by shard. A shared shard counts once."""
    left = dict(lacking)
    for grid in grids:
        yield from (f"{grid.study}: {line}" for line in _forecast(grid, _take_pending(grid, left)))


def _forecast(grid: Grid, by_policy: dict[str, list[PendingCell]]) -> Iterator[str]:
    seconds = dict.fromkeys(by_policy, 0.0)
    for name, cells in by_policy.items():
        for group in np.array_split(np.arange(len(cells)), min(len(cells), MAX_PILOTS)):
            problem, policy, draw, _ = cells[group[len(group) // 2]]
            cell, runs = grid.cell(problem, policy, draw), sum(cells[k].runs for k in group)
            setup = cell.setup()
            try:
                cost = pilot(setup, cell.seed, grid.max_decisions, runs)
            except Exception as error:  # the policy may be the user's
                yield f"{policy} on {problem} fails: {described(error)}"
                break
            seconds[name] += runs * cost.seconds
            if cost.decisions > grid.max_decisions:
                yield (
                    f"{policy} on {problem} may need {cost.decisions:.0e} decisions a run, "
                    f"and would stop at its budget of {grid.max_decisions:,}"
                )
    if total := sum(seconds.values()):
        top = max(seconds, key=seconds.__getitem__)
        share = f", {seconds[top] / total:.0%} of it for {top}" if len(seconds) > 1 else ""
        yield f"about {duration_text(total)} of CPU time to simulate{share}"


def _take_pending(grid: Grid, left: dict[str, int]) -> dict[str, list[PendingCell]]:
    """Remove the grid's shards from `left`, and return each policy's cells sorted by size."""
    cells = defaultdict(list)
    problems = [
        (label, *member)
        for label, stored in grid.problems.items()
        for member in enumerate(stored.members())
    ]
    problems.sort(key=lambda entry: (entry[2].batch, len(entry[2].means)))
    for policy, spec in sorted(grid.policies.items(), key=lambda item: item[1]["horizon"]):
        for problem, draw, stored in problems:
            if runs := sum(left.pop(shard, 0) for shard in stored.shards[policy]):
                cells[spec["policy"]].append(PendingCell(problem, policy, draw, runs))
    return cells


def duration_text(seconds: float) -> str:
    unit, length = next((unit for unit in UNITS if seconds >= 2 * unit[1]), ("s", 1))
    return f"{max(float(f'{seconds / length:.2g}'), 1):,.0f} {unit}"
