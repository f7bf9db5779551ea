"""A run as it was played: enough to step it and film it again."""

from bisect import bisect_right
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import starmap
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.scene.document import Scene
from sandbox.scene.edits import Edit, Replace
from sandbox.scene.view import View
from sandbox.world import Entry, World, watch
from sandbox.world.actions import Action

SUFFIX = ".run"


class Key(NamedTuple):
    """How a moment was seen."""

    time: float  # Simulated seconds.
    view: View
    pace: float  # Simulated seconds in one of play, since the key before.


@dataclass(frozen=True)
class Take:
    """One world, from its first scene. Starting again, or opening another scene, begins another."""

    scene: Scene
    log: tuple[Entry, ...]
    camera: tuple[Key, ...]  # In order of time.
    start: float  # Simulated seconds.
    end: float

    @property
    def seconds(self) -> float:
        """How long it plays."""
        return float(self._knots[0][-1])

    def time_at(self, played: float) -> float:
        """Simulated seconds, after so many of play. Past its end it goes on at its last pace."""
        plays, times, paces = self._knots
        stretch = min(int(np.searchsorted(plays, played, "right")), len(paces)) - 1
        return float(times[stretch] + (played - plays[stretch]) * paces[stretch])

    @cached_property
    def _knots(self) -> tuple[Array, Array, Array]:
        """Seconds of play and simulated ones, (n,), and the pace between each two, (n - 1,)."""
        keys = [key for key in self.camera if key.time > self.start]
        inner = [key.time for key in keys if key.time < self.end]
        last = self.camera[-1].pace if self.camera else self.scene.simulation.speed
        paces = np.array([*(key.pace for key in keys), last][: len(inner) + 1])
        times = np.array([self.start, *inner, self.end])
        return np.concatenate([[0], np.cumsum(np.diff(times) / paces)]), times, paces

    def world(self) -> World:
        """A new one, which makes the logged changes as it reaches their steps."""
        world, waiting = World(self.scene), deque(self.log)

        def catch_up(_: float = 0.0) -> None:
            while waiting and waiting[0].step <= world.steps:
                world.apply(waiting.popleft().change)

        catch_up()
        watch(world, catch_up)
        return world

    def view_at(self, time: float) -> View:
        if not self.camera:
            return View.of(self.scene.camera)
        passed = bisect_right(self.camera, time, key=itemgetter(0))
        if passed in (0, len(self.camera)):
            return self.camera[max(passed - 1, 0)].view
        (earlier, before, _), (later, after, _) = self.camera[passed - 1 : passed + 1]
        return before.lerp(after, (time - earlier) / (later - earlier))


class Run(NamedTuple):
    takes: tuple[Take, ...]

    @property
    def seconds(self) -> float:
        return sum(take.seconds for take in self.takes)

    def with_scenes(self, changed: Callable[[Scene], Scene]) -> "Run":
        """Change each whole scene in it: those that takes begin with, and those that undo gave."""

        def entry(step: int, change: Edit | Action) -> Entry:
            return Entry(
                step, Replace(changed(change.scene)) if isinstance(change, Replace) else change
            )

        return Run(
            tuple(
                replace(take, scene=changed(take.scene), log=tuple(starmap(entry, take.log)))
                for take in self.takes
            )
        )


class CameraTrack:
    """The view and the pace that each moment was last played at."""

    def __init__(self) -> None:
        self._keys: list[Key] = []

    def note(self, since: float, key: Key) -> None:
        """The stretch from `since` to the key was just played."""
        keys = self._keys
        first, last = (bisect_right(keys, time, key=itemgetter(0)) for time in (since, key.time))
        if (
            first >= 2
            and last == len(keys)
            and keys[first - 1][1:] == keys[first - 2][1:] == key[1:]
        ):
            first -= 1  # While nothing changes, only the ends are needed.
        if key.time > since:
            keys[first:last] = [key]

    def keys(self, end: float) -> tuple[Key, ...]:
        return tuple(self._keys[: bisect_right(self._keys, end, key=itemgetter(0)) + 1])
