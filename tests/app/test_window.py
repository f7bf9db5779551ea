"""The real window, under real mouse and key events."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from tests import desktop

SCENE, PANEL_GAP = (900, 300), (16, 52)


class Driver:
    def __init__(self, display, process):
        self.display, self.process, self.zoom = display, process, 1

    def ask(self, expression):
        print(expression, file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def wait_for(self, expression, patience=120):
        deadline = time.monotonic() + patience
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

    def drag(self, start, end, button=1):
        self.move(*start)
        self.do("mousedown", button)
        self.move(*end)
        self.do("mouseup", button)

    def view(self):
        return self.ask("vars(player.view)")


@contextmanager
def playing(display, *arguments, **variables):
    command = [sys.executable, "-m", "tests.app.puppet", *arguments]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        command, env=desktop.environment(display, **variables), **pipes
    ) as process:
        try:
            driver = Driver(display, process)
            driver.wait_for("world")
            driver.move(*SCENE)
            yield driver
        finally:
            process.terminate()
    assert process.returncode == 0


def test_a_first_visit(display):
    with playing(display) as app:
        assert app.ask("player.name") == "fireworks"
        app.wait_for("(screen[:, 360:].max(axis=2) > 200).sum() > 300")

        start = app.view()
        app.drag(SCENE, (1000, 330))
        assert app.view()["yaw"] < start["yaw"] - 0.3
        app.drag(SCENE, (950, 300), button=3)
        assert app.view()["target"] != start["target"]
        app.do("click", 4)
        assert app.view()["distance"] < start["distance"]
        app.do("key", "Home")
        assert app.view() == start

        # Over the panel, and even when a drag leaves it, the camera stays.
        app.drag(PANEL_GAP, SCENE)
        app.move(*PANEL_GAP)
        app.do("click", 4)
        gravity, wind = app.place("forces.gravity.acceleration"), app.place("forces.air.wind", 0.1)
        app.drag(gravity, (gravity[0] + 400, gravity[1]))
        app.drag(wind, (0, wind[1]))
        assert app.view() == start
        assert app.ask("world.scene.forces['gravity'].acceleration") == [0, 30, 0]
        assert app.ask("world.scene.forces['air'].wind") == [-20, 0, 0]
        app.wait_for(
            "(np.median(world.emitters['spark'].velocity, axis=0) * [-1, 1, 0]).sum() > 10"
        )

        app.click(150, 30)
        app.click(*app.place("fountain"))
        app.wait_for("world.scene.title == 'Fountain'")
        restitution = app.place("colliders.room.restitution")
        app.drag(restitution, (restitution[0] + 300, restitution[1]))
        assert app.ask("world.scene.colliders['room'].restitution") == 1

        app.click(*app.place("Cloth"))
        app.wait_for("'cloth' in world.bodies")
        app.wait_for("world.bodies['cloth'].position[:, 1].max() < 1")
        assert app.ask("abs(world.bodies['cloth'].position).max()") <= 4
        assert app.ask("player.error") == ""


def test_the_transport_typing_and_resizing(display):
    with playing(display, "box") as app:
        app.do("key", "space")
        paused_at = app.ask("world.steps")
        app.do("key", "period")
        app.click(*app.place("step"))
        assert app.ask("world.steps") == paused_at + 2

        app.do("keydown", "ctrl")
        app.click(*app.place("colliders.cube.friction"))
        app.do("keyup", "ctrl")
        app.do("type", "0.25 ")  # Neither the full stop nor the space may act as a shortcut.
        app.wait_for(f"frames > {app.ask('frames') + 12}")
        app.do("key", "Return")
        assert app.ask("world.steps, world.scene.colliders['cube'].friction") == [
            paused_at + 2,
            0.25,
        ]

        app.do("key", "r")
        assert app.ask("world.steps, world.scene.colliders['cube'].friction") == [0, 0.25]
        app.click(*app.place("pause"))
        app.wait_for("world.time > 0.1")

        app.do(*desktop.THE_WINDOW, "windowsize", "%1", 801, 503)
        app.wait_for("screen.shape == (503, 801, 3)", patience=10)
        assert app.ask("screen[5, -5].sum() > 0")


def test_a_heavy_scene_slows_down_and_says_so(display):
    with playing(display, "box", "--set", "simulation.step_rate=100000") as app:
        app.wait_for("player.meter.is_slow", patience=20)
        app.click(*app.place("pause"))
        assert app.ask("player.paused")


def test_the_overlay_gets_frames_of_its_own_when_drawing_is_slow(display):
    with playing(display, "box", "--set", "emitters.cloud.bursts[0].count=400000") as app:
        app.wait_for("world.steps > 2")
        app.move(*PANEL_GAP)
        times = []
        for x in range(10):
            desktop.xdotool(display, "mousemove", PANEL_GAP[0] + x, PANEL_GAP[1])
            times.append(app.ask("world.time"))
        assert len(set(times)) < 8


@pytest.mark.usefixtures("display")
def test_a_dense_screen_gets_a_larger_overlay():
    with (
        desktop.virtual_display("2560x1440") as display,
        playing(display, "box", GDK_SCALE="2") as app,
    ):
        app.zoom = 2
        app.click(*app.place("pause"))
        assert app.ask("player.paused, screen.shape") == [True, [1440, 2560, 3]]
