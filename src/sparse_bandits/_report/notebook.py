"""This module executes a notebook with papermill, isolated from the user's Jupyter settings."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync

from sparse_bandits._common.files import socket_folder, write_atomically


def execute(source: str, parameters: dict[str, Any], executed: str) -> None:
    """Execute a notebook on the run in the current folder, and save it as `executed`."""
    # The kernel works in the saved notebook's folder, as it will when Jupyter opens that file.
    folder = Path(executed).parent.absolute()
    parameters = {"folder": os.path.relpath(".", folder)} | parameters
    with TemporaryDirectory() as scratch, TemporaryDirectory(dir=socket_folder()) as sockets:
        # Ignore the user's start-up files, Matplotlib style and backend.
        os.environ.update(IPYTHONDIR=scratch, MATPLOTLIBRC=os.devnull, MPLBACKEND="")
        # With no kernel directories the kernel is this Python, whatever the user has registered.
        # IPC sockets keep notebooks that run side by side from racing for ports.
        manager = AsyncKernelManager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            transport="ipc",
            ip=str(Path(sockets, "k")),
            connection_file=str(Path(scratch, "kernel.json")),
        )
        try:
            notebook = papermill.execute_notebook(
                source, None, parameters, progress_bar=False, km=manager, cwd=folder
            )
        finally:
            # papermill stops only the kernels whose manager it made.
            if manager.has_kernel:
                run_sync(manager.shutdown_kernel)(now=True)
    write_atomically(executed, nbformat.writes(notebook))
