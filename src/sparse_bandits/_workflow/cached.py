"""How much of a study the shard store holds already, and how its simulation is getting on."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from time import sleep

from sparse_bandits._common.digests import file_digest
from sparse_bandits._common.progress import progress_bar
from sparse_bandits._studies.jobs import Grid, progress_file
from sparse_bandits._studies.shards import STORE, UnusableShardError, read_shard, stored_start

SECONDS_BETWEEN_LOOKS = 0.2


class Cached:
    """Looking writes nothing."""

    def __init__(self, grid: Grid, folder: Path) -> None:
        self._grid, self._store = grid, folder / STORE
        self.receipts = {
            job: folder / f"results/studies/{grid.study}/receipts/{job}.json" for job in grid.jobs
        }
        self._vouched = {
            name: digest for path in self.receipts.values() for name, digest in _vouched_in(path)
        }
        self.faults: list[str] = []
        self.lacking: dict[str, int] = {}  # the runs to simulate, by shard
        self.due: dict[Path, int] = {}  # the same, by the receipt of each job that must run
        self._runs: dict[str, int] = {}
        for job, parts in grid.jobs.items():
            shards = {
                name: (part.key, block) for part in parts for name, block in part.shards.items()
            }
            self._runs |= {name: len(block) for name, (_, block) in shards.items()}
            if doubtful := [name for name in shards if not self._is_vouched_for(name)]:
                self.lacking |= {name: self._lacking_in(name, *shards[name]) for name in doubtful}
                self.due[self.receipts[job]] = sum(self.lacking[name] for name in doubtful)

    def summary(self) -> Iterator[str]:
        """Faults, a line for the study and, if only some of its policies have work, for those."""
        by_policy: dict[str, set[str]] = {}
        for stored in self._grid.problems.values():
            for policy, names in stored.shards.items():
                by_policy.setdefault(policy, set()).update(names)
        yield from self.faults
        yield f"{self._grid.study}: {self._standing(set(self._runs))}"
        due = [policy for policy, names in by_policy.items() if self._to_simulate(names)]
        if len(due) < len(by_policy):
            yield from (f"  {policy}: {self._standing(by_policy[policy])}" for policy in due)

    def _to_simulate(self, shards: set[str]) -> int:
        return sum(self.lacking.get(name, 0) for name in shards)

    def _standing(self, shards: set[str]) -> str:
        runs, due = sum(self._runs[name] for name in shards), self._to_simulate(shards)
        return f"{runs - due:,} of {runs:,} runs cached, {due:,} to simulate"

    def _is_vouched_for(self, name: str) -> bool:
        """Hashing a shard is much quicker than opening it."""
        path = self._store / name
        return name in self._vouched and path.is_file() and file_digest(path) == self._vouched[name]

    def _lacking_in(self, name: str, key: str, block: range) -> int:
        try:
            read_shard(self._store, name)
        except UnusableShardError as error:
            if name in self._vouched or (self._store / name).exists():
                self.faults.append(f"{error}; it will be made again")
            start = stored_start(self._store, key, block)
            return len(block[len(start.pulls) if start else 0 :])
        return 0


def _vouched_in(receipt: Path) -> list[tuple[str, str]]:
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        return list(json.loads(receipt.read_bytes())["files"].items())
    return []


class Progress:
    """Follows the jobs from outside, by the files that they write from now on."""

    def __init__(self, studies: Iterable[Cached]) -> None:
        self._due = {path: runs for study in studies for path, runs in study.due.items() if runs}
        paths = [*self._due, *map(progress_file, self._due)]
        self._before = {path: _changed(path) for path in paths}

    def show(self, running: Callable[[], bool], alone: bool) -> None:
        """Returns when the runs are done, or `running` is false."""
        total = sum(self._due.values())
        with progress_bar("Simulating", total, "runs", alone) as bar:
            while running() and (done := sum(map(self._done, self._due))) < total:
                bar.update(max(done - bar.n, 0))
                sleep(SECONDS_BETWEEN_LOOKS)

    def _done(self, receipt: Path) -> float:
        if _changed(receipt) not in (None, self._before[receipt]):
            return self._due[receipt]
        if _changed(tally := progress_file(receipt)) != self._before[tally]:
            with suppress(OSError, ValueError):
                return min(float(tally.read_bytes()), self._due[receipt])
        return 0


def _changed(path: Path) -> int | None:
    with suppress(OSError):
        return path.stat().st_mtime_ns
    return None
