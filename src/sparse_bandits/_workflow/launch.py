"""Run the shipped Snakefile in a folder, and explain a failure from the jobs' own logs."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

from sparse_bandits._common.files import PROJECT
from sparse_bandits._workflow.cached import Cached
from sparse_bandits._workflow.folder import lock, require_writable
from sparse_bandits._workflow.job import DONE, ERROR
from sparse_bandits._workflow.processes import LAUNCHER, stop_children
from sparse_bandits._workflow.progress import announce, prepare_runs, show_files, show_runs
from sparse_bandits._workflow.stamps import stamp_path

LOGS = "results/logs"
LAST_LINES = 15
EXCEPTION = re.compile(r"^[\w.]+(?:Error|Exception)\b.*", re.MULTILINE)
CELL = re.compile(r"^.*, runs \d+ to \d+$", re.MULTILINE)  # a simulation job logs each cell
SILENT_DEATH = "it died without an error; memory or the disk may be full"


def launch(
    config: dict[str, object],
    cached: list[Cached],
    targets: list[str],
    first: list[str],
    folder: Path,
    cores: int | None,
) -> list[str]:
    """Run the workflow and return its errors, if any. Raise OSError if the disk is the cause."""
    stamps = [folder / stamp_path(target) for target in targets]
    with lock(folder):
        earlier_logs, due = _logs(folder), prepare_runs(cached)
        with ThreadPoolExecutor(1) as reader, _snakemake(config, folder, cores) as process:
            # The output stays in memory, because the disk may be what fails.
            output = reader.submit(process.communicate)
            Thread(target=announce, args=(first, folder, lambda: not output.done())).start()
            show_runs(due, lambda: not output.done(), alone=True)
            show_files(stamps, lambda: not output.done())
        if process.returncode == 0:
            return []
        logs = sorted(path for path, _ in _logs(folder).items() - earlier_logs.items())
        require_writable([*(folder / target for target in targets), *stamps, *logs])
    last_lines = output.result()[0].splitlines()[-LAST_LINES:]
    return list(_job_errors(logs)) or ["\n".join(["Snakemake stopped, saying:", *last_lines])]


@contextmanager
def _snakemake(
    config: dict[str, object], folder: Path, cores: int | None
) -> Iterator["subprocess.Popen[str]"]:
    with TemporaryDirectory() as scratch:
        configfile = Path(scratch, "config.json")  # `--config` would parse the paths as YAML
        configfile.write_text(json.dumps(config))
        command = [
            *(sys.executable, "-P", "-m", "snakemake", "--cores", str(cores or "all"), "--nolock"),
            *("--snakefile", str(PROJECT / "Snakefile"), "--directory", str(folder.absolute())),
            *("--workflow-profile", str(PROJECT / "profiles/default")),
            *("--configfile", str(configfile)),
        ]
        variables = os.environ | {LAUNCHER: str(os.getpid())}
        variables.pop("SNAKEMAKE_PROFILE", None)
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            env=variables,
        )
        try:
            yield process
        finally:
            if process.poll() is None:
                stop_children()  # an interrupted Snakemake would wait for its jobs


def _logs(folder: Path) -> dict[Path, int]:
    return {path: path.stat().st_mtime_ns for path in (folder / LOGS).rglob("*.log")}


def _job_errors(logs: list[Path]) -> Iterator[str]:
    for log in logs:
        text = log.read_text(encoding="utf-8", errors="replace")
        if DONE not in (lines := text.splitlines()):
            *_, cause = SILENT_DEATH, *EXCEPTION.findall(text)
            *_, title = log.stem, *CELL.findall(text)
            errors = [line.removeprefix(ERROR) for line in lines if line.startswith(ERROR)]
            for error in errors or [f"{title}: {cause}"]:
                yield f"{error}\n  log: {log}"
