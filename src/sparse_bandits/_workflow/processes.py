"""Each process of a run exits when the process that started it dies, even of `kill -9`.

A process id is valid only on its own machine, and cluster jobs inherit the submitter's environment.
So the two links have a variable each. Snakemake removes LAUNCHER before it submits a job. Every
Snakemake process, on any node, overwrites OWNER before it starts a script.
"""

import os
import signal
import sys
from contextlib import suppress
from threading import Thread
from time import sleep

import psutil

LAUNCHER = "SPARSE_BANDITS_LAUNCHER"  # from `sparse-bandits run` to Snakemake
OWNER = "SPARSE_BANDITS_OWNER"  # from Snakemake to a script
POLL_SECONDS = 0.2
GRACE_SECONDS = 2


def exit_with(variable: str) -> None:
    """Exit when the process whose id is in this environment variable dies, and unset it."""

    def watch(pid: int) -> None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(pid)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                sleep(POLL_SECONDS)
        with suppress(OSError):
            print(f"Stopping, because parent process {pid} is gone.", file=sys.stderr, flush=True)
        _signal_all(psutil.Process().children(), signal.SIGKILL)
        os._exit(1)

    if pid := os.environ.pop(variable, None):
        Thread(target=watch, args=(int(pid),), daemon=True).start()


def stop_children() -> None:
    """Interrupt every descendant of this process, then kill those that have not exited."""
    alive = psutil.Process().children()
    for number in (signal.SIGINT, signal.SIGKILL):
        _, alive = psutil.wait_procs(_signal_all(alive, number), GRACE_SECONDS)


def _signal_all(processes: list[psutil.Process], number: int) -> list[psutil.Process]:
    """Signal the processes and their descendants, and return them all."""
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            processes += [child for child in process.children() if child not in processes]
            process.send_signal(number)
    return processes
