"""Runs the shipped Snakefile in a folder, and says in a few lines what went wrong, if anything."""

import errno
import json
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from time import sleep
from typing import Any

from sparse_bandits._common.files import PROJECT
from sparse_bandits._common.progress import progress_bar
from sparse_bandits._workflow.cached import SECONDS_BETWEEN_LOOKS, Progress
from sparse_bandits._workflow.job import DONE, FAULT
from sparse_bandits._workflow.processes import LAUNCHER, stop_children

ROOT = PROJECT
DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES)
LOGS = "results/logs"
STEPS = re.compile(r"(\d+) of (\d+) steps")
LAST_LINES = 15
EXCEPTION = re.compile(r"^[\w.]+(?:Error|Exception)\b.*", re.MULTILINE)
PART = re.compile(r"^.*, runs \d+ to \d+$", re.MULTILINE)
PROTECTED = re.compile(r"^Write-protected output files.*?affected files:\s+([^\n]+)", re.M | re.S)
SILENT_DEATH = "it died without an error; memory or the disk may be full"


def launch(
    config: dict[str, Any], progress: Progress, folder: Path, cores: int | None
) -> list[str]:
    """Returns the faults, which are none if the run succeeded."""
    earlier_logs = _logs(folder)
    with ThreadPoolExecutor(1) as reader, _snakemake(config, folder, cores) as process:
        # Kept in memory, since the disk may be what fails.
        lines: list[str] = []
        ended = reader.submit(lines.extend, process.stdout or ())
        progress.show(lambda: not ended.done(), alone=True)
        _show_steps(lines, lambda: not ended.done())
        process.wait()
    if process.returncode == 0:
        return []
    output = "".join(lines)
    new_logs = sorted(path for path, _ in _logs(folder).items() - earlier_logs.items())
    return (
        _disk_faults(output, folder)
        or list(_job_faults(new_logs))
        or _stated_faults(output)
        or ["\n".join(["Snakemake stopped, saying:", *output.splitlines()[-LAST_LINES:]])]
    )


def _show_steps(lines: list[str], running: Callable[[], bool]) -> None:
    """The jobs that are left after the simulation, by Snakemake's own count."""

    def steps() -> tuple[int, int]:
        latest = next(filter(None, map(STEPS.match, reversed(lines))), None)
        return (int(latest[1]), int(latest[2])) if latest else (0, 0)

    while running() and not steps()[1]:
        sleep(SECONDS_BETWEEN_LOOKS)
    earlier, total = steps()
    with progress_bar("Reporting", total - earlier, "jobs") as bar:
        while running():
            bar.update(steps()[0] - earlier - bar.n)
            sleep(SECONDS_BETWEEN_LOOKS)


@contextmanager
def _snakemake(
    config: dict[str, Any], folder: Path, cores: int | None
) -> Iterator["subprocess.Popen[str]"]:
    with TemporaryDirectory() as scratch:
        # In a file, the user's paths are not parsed as YAML.
        configfile = Path(scratch, "config.json")
        configfile.write_text(json.dumps(config))
        command = [
            *(sys.executable, "-P", "-m", "snakemake", "--cores", str(cores or "all")),
            *("--snakefile", str(ROOT / "Snakefile"), "--directory", str(folder.absolute())),
            *("--workflow-profile", str(ROOT / "profiles/default")),
            *("--configfile", str(configfile)),
            "--nolock",  # the Snakefile takes a lock that cannot outlive it
        ]
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            env={name: value for name, value in os.environ.items() if name != "SNAKEMAKE_PROFILE"}
            | {LAUNCHER: str(os.getpid())},
        )
        try:
            yield process
        finally:
            if process.poll() is None:
                stop_children()


def _logs(folder: Path) -> dict[Path, int]:
    return {path: path.stat().st_mtime_ns for path in (folder / LOGS).rglob("*.log")}


def _disk_faults(output: str, folder: Path) -> list[str]:
    reasons = [reason for reason in map(os.strerror, DISK_FAULTS) if reason in output]
    stated = [fault for fault in _stated_faults(output) if fault.endswith(tuple(reasons))]
    stated += [f"{path}: Read-only or write-protected" for path in PROTECTED.findall(output)]
    return [f"cannot write the results in {folder}: {cause}" for cause in (stated + reasons)[:1]]


def _job_faults(logs: list[Path]) -> Iterator[str]:
    for log in logs:
        text = log.read_text(encoding="utf-8", errors="replace")
        if DONE not in text.splitlines():
            *_, last = SILENT_DEATH, *EXCEPTION.findall(text)
            *_, title = log.stem, *PART.findall(text)
            for fault in _stated_faults(text) or [f"{title}: {last}"]:
                yield f"{fault}\n  log: {log}"


def _stated_faults(output: str) -> list[str]:
    return [line.removeprefix(FAULT) for line in output.splitlines() if line.startswith(FAULT)]
