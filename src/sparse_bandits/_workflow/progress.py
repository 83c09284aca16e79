"""Progress bars follow the jobs from outside, through the files that they write."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from time import sleep

from sparse_bandits._common.progress import progress_bar
from sparse_bandits._studies.jobs import progress_file
from sparse_bandits._workflow.cached import Cached
from sparse_bandits._workflow.processes import POLL_SECONDS


def prepare_runs(studies: Iterable[Cached]) -> dict[Path, int]:
    """Return the runs to simulate by receipt, and delete what those jobs reported earlier."""
    due = {receipt: runs for study in studies for receipt, runs in study.due.items() if runs}
    for path in [*due, *map(progress_file, due)]:
        path.unlink(missing_ok=True)
    return due


def show_runs(due: dict[Path, int], running: Callable[[], bool], alone: bool) -> None:
    """Show the simulated runs until all are done or `running` returns False."""

    def simulated(receipt: Path) -> float:
        if receipt.exists():
            return due[receipt]
        with suppress(OSError, ValueError):
            return min(float(progress_file(receipt).read_bytes()), due[receipt])
        return 0

    total = sum(due.values())
    with progress_bar("Simulating", total, "runs", alone) as bar:
        while running() and (done := sum(map(simulated, due))) < total:
            bar.update(max(done - bar.n, 0))
            sleep(POLL_SECONDS)


def show_files(stamps: list[Path], running: Callable[[], bool]) -> None:
    """Show how many of the missing stamps have appeared, until `running` returns False."""
    total = 1
    with progress_bar("Reporting", total, "files") as bar:
        while running():
            if missing := sum(not path.exists() for path in stamps):
                bar.total = total = max(total, missing)  # Snakemake deletes stamps as it starts
                bar.update(total - missing - bar.n)
            sleep(POLL_SECONDS)
