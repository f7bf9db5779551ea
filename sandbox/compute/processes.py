"""Starting a module of ours in another process, which gives way to this one."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from sandbox.compute import kernel_cache


def start_module(name: str) -> "subprocess.Popen[bytes]":
    """It finds the same modules and kernels as this process, and outlives the terminal.

    It has pipes in and out, which it opens with `pipes_to_parent`.
    """
    folders = [str(Path(__file__).parents[2]), *filter(None, sys.path)]
    settings = {
        kernel_cache.FOLDER_VARIABLE: str(kernel_cache.root()),
        "PYTHONPATH": os.pathsep.join(folders),
        "PYTHONIOENCODING": "utf-8:backslashreplace",  # A user's force may print anything.
    }
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", name],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | settings,
        start_new_session=True,
        creationflags=_windows_flags(),
    )
    with suppress(AttributeError, OSError):
        os.setpriority(os.PRIO_PROCESS, process.pid, 8)
    return process


def _windows_flags() -> int:
    if sys.platform != "win32":
        return 0
    # It gets a hidden console of its own, so closing ours does not end it. With DETACHED_PROCESS,
    # a virtual environment's launcher would open a visible one.
    return subprocess.CREATE_NO_WINDOW | subprocess.BELOW_NORMAL_PRIORITY_CLASS


def pipes_to_parent() -> tuple[BinaryIO, BinaryIO]:
    """Move the pipes in and out off the standard streams, where other code could reach them.

    What is printed then cannot be taken for an answer. And on Windows, a library that inspects
    standard input as it loads, as OpenBLAS does, would hang while a thread waits to read it.
    """
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    os.close(nowhere)
    return requests, answers
