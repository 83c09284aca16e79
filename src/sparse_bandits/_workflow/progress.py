"""Progress bars follow the jobs from outside, through the files that they write."""

import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from time import sleep, time

from tqdm import tqdm

from sparse_bandits._common.progress import progress_bar
from sparse_bandits._studies.effort import progress_file, share_done
from sparse_bandits._workflow.cached import Cached
from sparse_bandits._workflow.processes import POLL_SECONDS
from sparse_bandits._workflow.stamps import stamp_path

SECONDS_PER_JOB = 0.01  # reading many jobs' reports too often would take time from them


def prepare_runs(studies: Iterable[Cached]) -> dict[Path, float]:
    """Return the effort that is due by receipt, and delete what those jobs reported earlier."""
    due = {receipt: effort for study in studies for receipt, effort in study.efforts.items()}
    for path in [*due, *map(progress_file, due)]:
        path.unlink(missing_ok=True)
    return due


def show_runs(due: dict[Path, float], running: Callable[[], bool], alone: bool) -> None:
    """Show the share of the simulation that is done, until all is or `running` returns False."""
    with progress_bar("Simulating", alone=alone) as bar:
        while due and running() and (share := share_done(due)) < 1:
            bar.update(max(share - bar.n, 0))
            sleep(POLL_SECONDS + len(due) * SECONDS_PER_JOB)


def announce(files: list[str], folder: Path, running: Callable[[], bool]) -> None:
    """Say when the paper's own files are all written, if this run writes any of them."""
    start, stamps = time(), [folder / stamp_path(file) for file in files]
    while files and running():
        with suppress(FileNotFoundError):
            if max([stamp.stat().st_mtime for stamp in stamps]) > start:
                names = ", ".join(Path(file).name for file in files)
                place = folder / Path(files[0]).parent
                tqdm.write(
                    f"The paper's figures and bounds are ready in {place}: {names}", sys.stderr
                )
                return
        sleep(POLL_SECONDS)


def show_files(stamps: list[Path], running: Callable[[], bool]) -> None:
    """Show how many of the missing stamps have appeared, until `running` returns False."""
    most = 1
    with progress_bar("Reporting") as bar:
        while running():
            if missing := sum(not path.exists() for path in stamps):
                most = max(most, missing)  # Snakemake deletes stamps as it starts
                bar.update(max(1 - missing / most - bar.n, 0))
            sleep(POLL_SECONDS)
