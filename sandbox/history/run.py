"""A run as it was played: enough to step it and film it again."""

from bisect import bisect_right
from collections import deque
from collections.abc import Callable
from itertools import starmap
from operator import itemgetter
from typing import NamedTuple

from sandbox.actions import Action
from sandbox.render.camera import View
from sandbox.scene.document import Scene
from sandbox.scene.edits import Edit, Replace
from sandbox.world import Entry, World, watch

SUFFIX = ".run"

CameraKeys = tuple[tuple[float, View], ...]  # In order of simulated seconds.


class Take(NamedTuple):
    """One world, from its first scene. Starting again, or opening another scene, begins another."""

    scene: Scene
    log: tuple[Entry, ...]
    camera: CameraKeys
    start: float  # Simulated seconds.
    end: float

    @property
    def seconds(self) -> float:
        """How long it plays."""
        return (self.end - self.start) / self.scene.simulation.speed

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
            return self.camera[max(passed - 1, 0)][1]
        (earlier, before), (later, after) = self.camera[passed - 1 : passed + 1]
        return before.toward(after, (time - earlier) / (later - earlier))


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
                take._replace(scene=changed(take.scene), log=tuple(starmap(entry, take.log)))
                for take in self.takes
            )
        )


class CameraTrack:
    """The view that each moment was last played in."""

    def __init__(self) -> None:
        self._keys: list[tuple[float, View]] = []

    def note(self, since: float, now: float, view: View) -> None:
        """The stretch after `since` was just played, and `now` was seen in this view."""
        keys = self._keys
        first, last = (bisect_right(keys, time, key=itemgetter(0)) for time in (since, now))
        if first >= 2 and last == len(keys) and keys[first - 1][1] == keys[first - 2][1] == view:
            first -= 1  # A camera that is still needs only the ends of its stillness.
        if now > since:
            keys[first:last] = [(now, view)]

    def keys(self, end: float) -> CameraKeys:
        return tuple(self._keys[: bisect_right(self._keys, end, key=itemgetter(0)) + 1])
