"""A recorded run: enough to simulate and render it again."""

from bisect import bisect_right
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
from sandbox.scene.tracks.posing import camera_at, camera_channels
from sandbox.scene.view import View
from sandbox.simulation.actions import Action
from sandbox.simulation.devices import DeviceName
from sandbox.world import Entry, Snapshot, World, watch
from sandbox.world.devices import expect_device
from sandbox.world.world import changes_made

SUFFIX = ".run"


class CameraSample(NamedTuple):
    """The view and the playback speed at one time."""

    time: float  # Simulated seconds.
    view: View
    pace: float  # Simulated seconds per second of play, since the previous sample.


@dataclass(frozen=True)
class Take:
    """The part of a run played in one world. A reset or another scene begins a new take."""

    scene: Scene
    log: tuple[Entry, ...]
    camera: tuple[CameraSample, ...]  # In order of time.
    start: float  # Simulated seconds.
    end: float
    device: DeviceName = "cpu"  # Each rounds in its own way.
    # Only an instant replay has these two, and no file holds them.
    checkpoint: Snapshot | None = None  # From before `start`, to spare the steps up to it.
    is_reversed: bool = False  # It plays from `end` back to `start`.

    @property
    def seconds(self) -> float:
        """How long it plays."""
        return float(self._knots[0][-1])

    def time_at(self, played: float) -> float:
        """The simulated time after `played` seconds. Past the end, the last pace continues."""
        plays, times, paces = self._knots
        played = max(plays[-1] - played, 0.0) if self.is_reversed else played
        segment = min(int(np.searchsorted(plays, played, "right")), len(paces)) - 1
        return float(times[segment] + (played - plays[segment]) * paces[segment])

    def played_at(self, time: float) -> float:
        """The inverse of `time_at`, from the take's start on."""
        plays, times, paces = self._knots
        segment = min(int(np.searchsorted(times, time, "right")), len(paces)) - 1
        return float(plays[segment] + (time - times[segment]) / paces[segment])

    @cached_property
    def _knots(self) -> tuple[Array, Array, Array]:
        """Play times and simulated times, each (n,), and the pace between them, (n - 1,)."""
        samples = [sample for sample in self.camera if sample.time > self.start]
        inner = [sample.time for sample in samples if sample.time < self.end]
        last = self.camera[-1].pace if self.camera else self.scene.simulation.speed
        paces = np.array([*(sample.pace for sample in samples), last][: len(inner) + 1])
        times = np.array([self.start, *inner, self.end])
        return np.concatenate([[0], np.cumsum(np.diff(times) / paces)]), times, paces

    def world(self, on_events: Callable[[World, bool], None] = lambda *_: None) -> World:
        """A new world that applies each logged change as it reaches that change's step.

        `on_events` is called after each step and action, with whether it was an action.
        """
        world, log = World(self.scene, device=expect_device(self.device)), self.log
        if self.checkpoint:
            world.restore(self.checkpoint)

        def catch_up() -> None:
            while (made := changes_made(world)) < len(log) and log[made].step <= world.steps:
                world.apply(change := log[made].change)
                if isinstance(change, Action):
                    on_events(world, True)

        def stepped(_: float) -> None:
            on_events(world, False)
            catch_up()

        catch_up()
        watch(world, stepped)
        return world

    def view_at(self, time: float) -> View:
        was_played = self.camera and self.camera[0].time <= time <= self.camera[-1].time
        if not self.camera or (not was_played and camera_channels(self.scene)):
            return View.of(camera_at(self.scene, time), time)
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

    def on(self, device: DeviceName) -> "Run":
        return Run(tuple(replace(take, device=device) for take in self.takes))

    def with_scenes(self, changed: Callable[[Scene], Scene]) -> "Run":
        """Transform every whole scene in the run: each take's first, and those of `Replace`."""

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


class CameraPath:
    """The view and the pace at each simulated time, as it was last played."""

    def __init__(self) -> None:
        self._samples: list[CameraSample] = []

    def record(self, since: float, sample: CameraSample) -> None:
        """Replace the samples from `since` to `sample.time`, which was just played."""
        samples = self._samples
        first, last = (
            bisect_right(samples, time, key=itemgetter(0)) for time in (since, sample.time)
        )
        if (
            first >= 2
            and last == len(samples)
            and samples[first - 1][1:] == samples[first - 2][1:] == sample[1:]
        ):
            first -= 1  # A still camera needs only its first and last samples.
        if sample.time > since:
            samples[first:last] = [sample]

    def samples_until(self, end: float) -> tuple[CameraSample, ...]:
        return tuple(self._samples[: bisect_right(self._samples, end, key=itemgetter(0)) + 1])
