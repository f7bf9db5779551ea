"""Simulating a run again from its start, with another scene, a little at a time."""

from collections import deque
from contextlib import suppress
from time import perf_counter

from sandbox.errors import SandboxError
from sandbox.history.rewind import RewindHistory
from sandbox.scene.document import Scene, first_time
from sandbox.simulation.actions import Action
from sandbox.simulation.devices import DeviceChoice
from sandbox.world import World, devices_of, watch


class Resimulation:
    """The scene holds from time 0. The old world's bursts and strokes happen again."""

    def __init__(self, scene: Scene, old: World, device: DeviceChoice, budget: int) -> None:
        """`budget` is that of the new history, in bytes."""
        self._old, self._entries_read = old, 0
        self._actions: deque[tuple[int, Action]] = deque()
        # New steps for each old one, which differs from 1 after an edit of the step rate.
        rate = scene.simulation.step_rate
        self._scale = (old.time - first_time(old.scene)) * rate / old.steps if old.steps else 1.0
        self.history = RewindHistory(world := World(scene, device=device), budget)
        self.progress = 0.0
        watch(world, self.history.stepped)

    def steps_at(self, old_steps: int) -> int:
        return round(old_steps * self._scale)

    def advance(self, until: int, timeout: float) -> bool:
        """Step for up to `timeout` seconds. Returns whether it has got to the old step `until`."""
        world, target, began = self.history.world, self.steps_at(until), perf_counter()
        self._act()
        queued = 0.0  # A GPU's steps return at once.
        while world.steps < target:
            world.step()
            self._act()
            queued += devices_of(world).timer.seconds
            if max(perf_counter() - began, queued) >= timeout:
                break
        self.progress = world.steps / target if world.steps < target else 1.0
        return world.steps >= target

    def _act(self) -> None:
        """A tool may still be adding to the old log."""
        log, actions = self._old.log, self._actions
        for step, change in log[self._entries_read :]:
            if isinstance(change, Action):
                actions.append((self.steps_at(step), change))
        self._entries_read = len(log)
        while actions and actions[0][0] <= self.history.world.steps:
            with suppress(SandboxError):  # What it acted on is gone.
                self.history.apply(actions.popleft()[1])
