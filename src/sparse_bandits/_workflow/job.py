"""What every script does around its work: a log, faults in one line, and a stamp on each output.

A stamp is the checksum of a file as its job left it. A file without a true stamp is made again, be
it a committed figure in a fresh clone or a table that has been damaged.
"""

import atexit
import gc
import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import time
from typing import Any

from sparse_bandits._common.checks import JobError
from sparse_bandits._common.digests import file_digest
from sparse_bandits._common.files import file_fault, write_atomically
from sparse_bandits._workflow.processes import OWNER, exit_with

# Beside Snakemake's own record of each job's parameters, so that the two are lost together.
STAMPS = Path(".snakemake/stamps")
FAULT = "Error: "  # starts each line that explains a failure
DONE = "Done."  # ends the log of a job that succeeded
GARBAGE_THRESHOLD = 50_000


@contextmanager
def job(snakemake: Any) -> Iterator[None]:
    with one_message():
        with Path(snakemake.log[0]).open("wb") as log:
            for stream in (sys.stdout, sys.stderr):
                os.dup2(log.fileno(), stream.fileno())
        exit_with(OWNER)
        # Looking for garbage among the libraries' objects is a fifth of a short job's time.
        gc.set_threshold(GARBAGE_THRESHOLD)
        atexit.register(gc.freeze)
        for path in snakemake.input:
            if (STAMPS / path).is_file():
                true_stamp(path)
        yield
        origin = {"made_by": snakemake.rule, "code": snakemake.params.get("code", "")}
        for output in snakemake.output:
            write_atomically(
                STAMPS / output, json.dumps({"sha256": file_digest(Path(output))} | origin)
            )
        print(DONE)


@contextmanager
def one_message(kind: type[Exception] = JobError) -> Iterator[None]:
    """Exits without a traceback on a fault that explains itself, or on one of this kind."""
    try:
        yield
    except (JobError, kind) as error:
        sys.exit("\n".join(FAULT + " ".join(str(fault).splitlines()) for fault in error.args))
    except OSError as error:
        sys.exit(FAULT + file_fault(error))


def stamp_of(path: str) -> dict[str, str] | None:
    """None unless the file is as its job left it."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        stamp: dict[str, str] = json.loads((STAMPS / path).read_bytes())
        if stamp["sha256"] == file_digest(Path(path)):
            return stamp
    return None


def true_stamp(path: str) -> dict[str, str]:
    if (stamp := stamp_of(path)) is None:
        raise JobError(f"{path} was changed during the run; the next run will make it again")
    return stamp


def unstamped(paths: Iterable[str]) -> set[str]:
    return {path for path in paths if is_from_the_future(path) or stamp_of(path) is None}


def is_from_the_future(path: str | Path) -> bool:
    """Snakemake fails a job whose input is dated after its output."""
    return Path(path).exists() and Path(path).stat().st_mtime > time()
