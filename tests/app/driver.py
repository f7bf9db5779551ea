"""Drives the real program with a real mouse and keyboard."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager

from tests import desktop

SCENE, PANEL_GAP = (500, 300), (900, 26)


class Driver:
    def __init__(self, display, process):
        self.display, self.process, self.zoom = display, process, 1

    def ask(self, expression):
        print(expression, file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def wait_for(self, expression, timeout=240):
        deadline = time.monotonic() + timeout
        while not self.ask(f"bool({expression})"):
            assert time.monotonic() < deadline, expression

    def do(self, *words):
        desktop.xdotool(self.display, *words)
        self.wait_for(f"frames > {self.ask('frames') + 2}")

    def move(self, x, y):
        self.do("mousemove", round(x * self.zoom), round(y * self.zoom))

    def place(self, name, across=0.5):
        left, top, right, bottom = self.ask(f"boxes[{name!r}]")
        return left + across * (right - left), (top + bottom) / 2

    def click(self, x, y):
        self.move(x, y)
        self.do("click", 1)

    def drag(self, start, *way, button=1):
        self.move(*start)
        self.do("mousedown", button)
        for place in way:
            self.move(*place)
        self.do("mouseup", button)

    def press(self, name, across=0.5):
        self.wait_for(f"{name!r} in boxes", timeout=30)
        self.move(*self.place(name, across))  # A new window takes a frame to find its size.
        self.click(*self.place(name, across))

    def type(self, text):
        """Type, and then press Enter."""
        self.do("type", "--delay", 2, text)
        self.wait_for(f"frames > {self.ask('frames') + 6}")
        self.do("key", "Return")

    def to_screen(self, point):
        """The screen position of the point that an expression gives."""
        return self.ask(f"loop.overlay._viewport().project({point})[0][0]")

    def view(self):
        return self.ask("vars(playback.view)")


@contextmanager
def playing(display, *arguments, status=0, **variables):
    command = [sys.executable, "-m", "tests.app.instrumented", *arguments]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        command, env=desktop.environment(display, **variables), **pipes
    ) as process:
        try:
            driver = Driver(display, process)
            driver.wait_for("world")
            driver.move(*SCENE)
            driver.wait_for(f"frames > {driver.ask('frames') + 3}")
            yield driver
        finally:
            process.terminate()
    assert process.returncode == status
