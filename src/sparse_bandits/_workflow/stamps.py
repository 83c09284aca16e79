"""A stamp records the checksum of a file as its job left it.

Snakemake takes any existing file for finished work. We make a file again unless it matches its
stamp, which covers both a committed figure in a fresh clone and a damaged table.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from time import time

from sparse_bandits._common.checks import JobError
from sparse_bandits._common.digests import file_digest
from sparse_bandits._common.files import write_atomically
from sparse_bandits._workflow.names import escape, unescape

# Stamps lie beside Snakemake's record of each job's parameters, so that the two are lost together.
STAMPS = Path(".snakemake/stamps")


def stamp_path(path: str) -> Path:
    return STAMPS / escape(path)


def write_stamp(path: str, rule: str, code: str) -> None:
    stamp = {"sha256": file_digest(Path(path)), "made_by": rule, "code": code}
    write_atomically(stamp_path(path), json.dumps(stamp))


def require_stamp(path: str) -> dict[str, str]:
    """Return the file's stamp, or raise JobError if the file does not match it."""
    if (stamp := _matching_stamp(path)) is None:
        raise JobError(f"{path} was changed during the run; the next run will make it again")
    return stamp


def stale_files(published: Iterable[str]) -> set[str]:
    """Return the published and intermediate files that must be made again."""
    stamped = (path.relative_to(STAMPS) for path in STAMPS.rglob("*") if path.is_file())
    intermediate = (path for path in Path("results/studies").rglob("*") if path.is_file())
    paths = {escape(str(path)) for path in [*published, *stamped, *intermediate]}
    return {path for path in paths if is_future_dated(path) or _matching_stamp(path) is None}


def is_future_dated(path: str) -> bool:
    """Return whether the file is dated in the future. Snakemake fails a job with such an input."""
    return Path(path).exists() and Path(path).stat().st_mtime > time()


def _matching_stamp(path: str) -> dict[str, str] | None:
    with suppress(OSError, ValueError, LookupError, TypeError):
        stamp: dict[str, str] = json.loads(stamp_path(path).read_bytes())
        copies = map(Path, {escape(path), unescape(path)})
        if all(file_digest(copy) == stamp["sha256"] for copy in copies):
            return stamp
    return None
