"""The job that simulates: it makes whichever of its shards the store lacks."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, TypedDict

from sparse_bandits._engine.checkpoints import log_spaced
from sparse_bandits._engine.errors import described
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


class Part(TypedDict):
    """Consecutive shards of one cell."""

    title: str
    spec: dict[str, Any]
    key: str
    blocks: list[tuple[int, int]]


def main(out: Path, store: str, parts: list[Part], max_decisions: int) -> None:
    simulated: list[tuple[str, int]] = []
    failures = []
    for part in parts:
        try:
            simulated += [(part["key"], run) for run in _fill(Path(store), part, max_decisions)]
        except (
            Exception
        ) as error:  # a policy may be the user's, and the other cells are worth having
            failures.append(f"{part['title']}: {described(error)}")
    if failures:
        raise SystemExit("\n".join(failures))
    write_atomically(out / "receipt.json", json.dumps({"simulated": simulated}))


def _fill(store: Path, part: Part, max_decisions: int) -> Iterator[int]:
    """Yields the number of each run that it had to simulate."""
    cell, key = Cell.from_spec(part["spec"]), part["key"]
    if cell.key() != key:
        raise SystemExit("The source has changed since this run was planned. Run it again.")
    match = Match(cell.problem, cell.policy, log_spaced(cell.horizon), GROWTH)
    for block in (range(*ends) for ends in part["blocks"]):
        name = shard_name(key, block)
        with suppress(UnusableShardError):
            read_shard(store, name)
            continue
        pieces = _stored_start(store, key, block)
        if missing := block[sum(len(piece.pulls) for piece in pieces) :]:
            pieces.append(play_runs(match, cell.seed, missing, max_decisions))
        write_shard(store, name, joined(pieces, len(block)), part["spec"], cell.code())
        yield from missing


def _stored_start(store: Path, key: str, block: range) -> list[Runs]:
    """The longest sound shard, if any, that another number of runs left of this block."""
    for stop in range(block.start + RUNS_PER_SHARD, block.start, -1):
        with suppress(UnusableShardError):
            return [read_shard(store, shard_name(key, range(block.start, stop))).runs]
    return []
