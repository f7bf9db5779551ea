"""Running the command line in another process."""

import os
import subprocess
import sys


def started(*arguments, **variables):
    """With no display, in a process that has its own OpenGL context."""
    environment = {k: v for k, v in os.environ.items() if "DISPLAY" not in k} | variables
    command = [sys.executable, "-m", "sandbox", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, env=environment, **pipes)


def separately(*arguments, **variables):
    with started(*arguments, **variables) as process:
        out, error = process.communicate()
    return subprocess.CompletedProcess(process.args, process.returncode, out, error)
