"""The job that simulates: it makes whichever of its shards the store lacks."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from sparse_bandits._engine.checkpoints import log_spaced
from sparse_bandits._engine.outcomes import Runs
from sparse_bandits._engine.simulation import GROWTH, play_runs
from sparse_bandits._engine.state import Match
from sparse_bandits._files import write_atomically
from sparse_bandits._study.cells import Cell
from sparse_bandits._study.shards import (
    RUNS_PER_SHARD,
    UnusableShardError,
    joined,
    read_shard,
    shard_name,
    write_shard,
)


def main(
    out: Path,
    store: str,
    spec: dict[str, Any],
    key: str,
    blocks: list[tuple[int, int]],
    max_decisions: int,
) -> None:
    cell = Cell.from_spec(spec)
    if cell.key() != key:
        raise SystemExit("The source has changed since this run was planned. Run it again.")
    match = Match(cell.problem, cell.policy, log_spaced(cell.horizon), GROWTH)
    simulated: list[int] = []
    for block in (range(*ends) for ends in blocks):
        name = shard_name(key, block)
        with suppress(UnusableShardError):
            read_shard(Path(store), name)
            continue
        parts = _stored_start(Path(store), key, block)
        if missing := block[sum(len(part.pulls) for part in parts) :]:
            try:
                parts.append(play_runs(match, cell.seed, missing, max_decisions))
            except RuntimeError as error:
                raise SystemExit(str(error)) from None
            simulated.extend(missing)
        write_shard(Path(store), name, joined(parts, len(block)), spec, cell.code())
    write_atomically(out / "receipt.json", json.dumps({"cell": key, "simulated": simulated}))


def _stored_start(store: Path, key: str, block: range) -> list[Runs]:
    """The longest sound shard, if any, that another number of runs left of this block."""
    for stop in range(block.start + RUNS_PER_SHARD, block.start, -1):
        with suppress(UnusableShardError):
            return [read_shard(store, shard_name(key, range(block.start, stop)))]
    return []
