"""The processor time that a study's missing runs will take, from pilots on some of its cells."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from sparse_bandits._engine.loading.errors import described
from sparse_bandits._engine.pilot import pilot
from sparse_bandits._studies.jobs import Grid

MOST_PILOTS = 8  # for each policy of a study, whatever its parameters
UNITS = (("days", 86_400), ("hours", 3600), ("minutes", 60))


class Due(NamedTuple):
    problem: str
    policy: str
    draw: int
    runs: int


class Forecast(NamedTuple):
    seconds: dict[str, float]  # by the name of the policy
    warnings: list[str]


def cost_lines(grids: Iterable[Grid], lacking: Mapping[str, int]) -> Iterator[str]:
    """`lacking` has the runs to simulate, by shard. A shard that two cells share counts once."""
    left = dict(lacking)
    for grid in grids:
        seconds, warnings = _forecast(grid, _take_due(grid, left))
        if whole := sum(seconds.values()):
            most = max(seconds, key=seconds.__getitem__)
            share = f", {seconds[most] / whole:.0%} of it for {most}" * (len(seconds) > 1)
            yield f"{grid.study}: about {duration_text(whole)} of CPU time to simulate{share}"
        yield from (f"{grid.study}: {warning}" for warning in warnings)


def _forecast(grid: Grid, by_policy: dict[str, list[Due]]) -> Forecast:
    found = Forecast({}, [])
    for name, cells in by_policy.items():
        found.seconds[name] = 0.0
        for like in np.array_split(np.arange(len(cells)), min(len(cells), MOST_PILOTS)):
            due, runs = cells[like[len(like) // 2]], sum(cells[k].runs for k in like)
            cell = grid.cell(due.problem, due.policy, due.draw)
            title = f"{due.policy} on {due.problem}"
            setup = cell.setup()
            try:
                cost = pilot(setup, cell.seed, grid.max_decisions, runs)
            except Exception as error:  # a policy may be the user's
                found.warnings.append(f"{title} fails: {described(error)}")
                break
            found.seconds[name] += runs * cost.seconds
            if cost.decisions > grid.max_decisions:
                found.warnings.append(
                    f"{title} may need {cost.decisions:.0e} decisions a run, "
                    f"and would stop at its budget of {grid.max_decisions:,}"
                )
    return found


def _take_due(grid: Grid, left: dict[str, int]) -> dict[str, list[Due]]:
    """Each policy's cells, with those of like cost next to each other."""
    cells = defaultdict(list)
    problems = [
        (label, *member)
        for label, its in grid.problems.items()
        for member in enumerate(its.members())
    ]
    problems.sort(key=lambda found: (found[2].batch, len(found[2].means)))
    for policy, spec in sorted(grid.policies.items(), key=lambda item: item[1]["horizon"]):
        for problem, draw, stored in problems:
            if runs := sum(left.pop(shard, 0) for shard in stored.shards[policy]):
                cells[spec["policy"]].append(Due(problem, policy, draw, runs))
    return cells


def duration_text(seconds: float) -> str:
    unit, length = next((unit for unit in UNITS if seconds >= 2 * unit[1]), ("s", 1))
    return f"{max(float(f'{seconds / length:.2g}'), 1):,.0f} {unit}"
