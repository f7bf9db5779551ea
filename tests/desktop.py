"""A virtual screen, and a real mouse and keyboard on it."""

import os
import shutil
import subprocess
import time
from contextlib import contextmanager

# `search --name` cannot read the encoding in which SDL sets a title.
THE_WINDOW = ("search", "--onlyvisible", "--class", ".")


def is_available():
    return all(map(shutil.which, ("Xvfb", "xdotool")))


@contextmanager
def virtual_display(size="1280x720"):
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-screen",
        "0",
        f"{size}x24",
        "-nolisten",
        "tcp",
        "-noreset",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


def environment(display, **more):
    inherited = {k: v for k, v in os.environ.items() if k not in ("WAYLAND_DISPLAY", "PYTHONPATH")}
    return (
        inherited
        | {"DISPLAY": display, "PYGAME_HIDE_SUPPORT_PROMPT": "1", "SDL_AUDIODRIVER": "dummy"}
        | more
    )


def xdotool(display, *words):
    command = ["xdotool", *map(str, words)]
    return subprocess.run(command, env=environment(display), capture_output=True, text=True).stdout


def wait_for_window(display, title, process, patience=240):
    """Block until a window with this title is on the screen."""
    deadline = time.monotonic() + patience
    while xdotool(display, *THE_WINDOW, "getwindowname").strip() != title:
        assert process.poll() is None, "the program ended"
        assert time.monotonic() < deadline, f"no window called {title}"
        time.sleep(0.1)
