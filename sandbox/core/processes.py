"""Starting a module of ours in another process, which gives way to this one."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from sandbox.core import kernel_cache


def start_module(name: str) -> "subprocess.Popen[bytes]":
    """It finds the same modules and kernels as this process, and has pipes in and out."""
    folders = [str(Path(__file__).parents[2]), *filter(None, sys.path)]
    settings = {
        kernel_cache.FOLDER_VARIABLE: str(kernel_cache.root()),
        "PYTHONPATH": os.pathsep.join(folders),
    }
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", name],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | settings,
        start_new_session=True,  # So that an export outlives the terminal.
        creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
    )
    with suppress(AttributeError, OSError):
        os.setpriority(os.PRIO_PROCESS, process.pid, 8)
    return process
