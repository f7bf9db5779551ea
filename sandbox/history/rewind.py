"""Rewinding: restore the nearest snapshot, then replay the logged changes and the steps."""

import math
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from time import perf_counter
from typing import NamedTuple

from sandbox.scene.document import Scene
from sandbox.scene.edits import Edit
from sandbox.scene.tracks.posing import ONLY_SEEN, at_largest
from sandbox.schema import paths, tree
from sandbox.simulation.actions import Action
from sandbox.world import Snapshot, World, bytes_of, devices_of
from sandbox.world.actions import LetGo

BUDGET = 512 * 2**20  # bytes
_MIN_SPAN, _MAX_SPAN = 60.0, 120.0  # s of play
# Checkpoints are spaced by stepping time ("work"), which is what a seek has to repeat.
_MIN_GAP, _MAX_GAP = 0.025, 3.0  # s of work
_WORK_PER_COPY = 40  # Stepping takes at least this many times as long as taking snapshots.
# The latest checkpoints are kept up to this many times as close, so a rewind starts at once.
_RECENT_WEIGHT, _RECENT_SHARE = 8.0, 0.02  # The share of all the work over which that fades.
_LEAST_ON_GPU = 6  # Snapshots.
_FASTEST_COPY = 50e9  # bytes a second. A copy on the GPU returns at once, but is not free.


class _Checkpoint(NamedTuple):
    snapshot: Snapshot
    work: float  # s spent stepping before it
    size: int  # bytes


class RewindHistory:
    """Its owner makes all changes through `apply`, and calls `stepped` after each step."""

    def __init__(self, world: World, budget: int = BUDGET) -> None:
        self.world, self.budget = world, budget
        self.scene, self.end, self.end_time = world.scene, world.steps, world.time  # The latest.
        self.first_scene, self.log = world.scene, world.log
        self._checkpoints: list[_Checkpoint] = []
        self._work = self._next_checkpoint_at = self._replaying = 0.0
        self._add_checkpoint()

    @property
    def start(self) -> int:
        """The earliest step that can be reached."""
        return self._checkpoints[0].snapshot.clock.steps if self._checkpoints else self.end

    @property
    def start_time(self) -> float:
        return self._checkpoints[0].snapshot.clock.time if self._checkpoints else self.end_time

    @property
    def size(self) -> int:
        return sum(checkpoint.size for checkpoint in self._checkpoints)

    @property
    def is_rewound(self) -> bool:
        return self.world.steps < self.end

    def changed_steps(self) -> list[int]:
        """The steps at which changes were applied, from `start` on."""
        first = bisect_right(self.log, self.start - 1, key=lambda entry: entry.step)
        return [entry.step for entry in self.log[first:]]

    def apply(self, change: Edit | Action) -> None:
        """Applying a change while rewound discards everything after it."""
        self.drop_future()
        self.world.apply(change)
        self._end_here()

    def drop_future(self) -> None:
        """Discard all that came after the step that the world is at."""
        world = self.world
        if self.is_rewound:
            world.apply(LetGo())  # The logged end of any drag in progress is being discarded.
            del self._checkpoints[self._checkpoints_until(world.steps) :]
            self._work = self._next_checkpoint_at = (
                self._checkpoints[-1].work + _MIN_GAP if self._checkpoints else 0.0
            )
            self._end_here()

    def forget_past(self) -> None:
        """Free the memory of all but the checkpoint that the world's own step needs."""
        del self._checkpoints[: max(self._checkpoints_until(self.world.steps) - 1, 0)]

    def revise(self, scene: Scene) -> bool:
        """Have a scene hold for the whole run, if that changes only pictures. Says if it does."""
        world = self.world
        if not all(isinstance(change, Action) for _, change in self.log):
            return False
        if _as_stepped(scene) != _as_stepped(world.scene):
            return False
        world.restore(replace(world.snapshot(), scene=scene))
        self.scene = self.first_scene = scene
        self._checkpoints = [
            each._replace(snapshot=replace(each.snapshot, scene=scene))
            for each in self._checkpoints
        ]
        return True

    def _end_here(self) -> None:
        world = self.world
        self.scene = world.scene
        self.end = world.steps
        self.end_time = world.time
        self.log = world.log

    def stepped(self, seconds: float) -> None:
        """`seconds` is how long the step took, or will keep the GPU busy."""
        world = self.world
        self._replaying += seconds
        if world.steps <= self.end:
            self._replay()
            return
        self._end_here()
        self._work += seconds
        if self._work >= self._next_checkpoint_at:
            self._add_checkpoint()

    def seek(self, step: int, timeout: float = math.inf, past_end: bool = False) -> bool:
        """Seek to a step for up to `timeout` seconds. Returns whether it was reached."""
        world, step = self.world, max(step if past_end else min(step, self.end), self.start)
        deadline, self._replaying = perf_counter() + timeout, 0.0
        if self._checkpoints:
            nearest = self._checkpoints[self._checkpoints_until(step) - 1].snapshot
            if not nearest.clock.steps <= world.steps <= step:
                self.resume(nearest)
        while world.steps < step and perf_counter() < deadline and self._replaying < timeout:
            world.step()
        return world.steps >= step

    def resume(self, snapshot: Snapshot) -> None:
        """Go to a snapshot of this run, ready to step on."""
        self.world.restore(snapshot)
        self._replay()

    def checkpoint_before(self, step: int) -> Snapshot | None:
        count = self._checkpoints_until(step - 1)
        return self._checkpoints[count - 1].snapshot if count else None

    def checkpoint_at(self, time: float) -> Snapshot | None:
        """The latest that is not after a time, s."""
        earlier = (each.snapshot for each in reversed(self._checkpoints))
        return next((each for each in earlier if each.clock.time <= time), None)

    def _replay(self) -> None:
        world, log = self.world, self.log
        while len(world.log) < len(log) and log[len(world.log)].step == world.steps:
            world.apply(log[len(world.log)].change)

    def _checkpoints_until(self, step: int) -> int:
        return bisect_right(
            self._checkpoints, step, key=lambda checkpoint: checkpoint.snapshot.clock.steps
        )

    def _add_checkpoint(self) -> None:
        began, size = perf_counter(), bytes_of(self.world)
        budget = self._affordable(size)
        latest = self._checkpoints[-1].work if self._checkpoints else -math.inf
        if size > budget / 2 and self._work < latest + _MAX_GAP:  # There is room for only one.
            self._next_checkpoint_at = latest + _MAX_GAP
            return
        self._make_room(budget - size)
        if size <= budget:
            self._checkpoints.append(_Checkpoint(self.world.snapshot(), self._work, size))
        copying = max(perf_counter() - began, size / _FASTEST_COPY)
        self._next_checkpoint_at = self._work + max(_MIN_GAP, _WORK_PER_COPY * copying)

    def _affordable(self, size: int) -> float:
        """In bytes, for snapshots of this size.

        Video memory is of no use to other programs, so a scene that is too large for the default
        budget gets more of it. On a small card, snapshots must not crowd the scene out.
        """
        if (gpu := devices_of(self.world).busy_gpu) is None:
            return self.budget
        wanted = max(self.budget, _LEAST_ON_GPU * size) if self.budget >= BUDGET else self.budget
        for_the_scene = max(gpu.allocator.bytes - self.size, 0)
        return min(wanted, (gpu.memory - for_the_scene) / 2)

    def _make_room(self, most: float) -> None:
        """Thin out the closest checkpoints, or drop the oldest, until they take `most` bytes."""
        checkpoints, speed = self._checkpoints, self.scene.simulation.speed
        while checkpoints:
            # The seconds of play that would remain without the oldest checkpoint.
            span = (
                (self.end_time - checkpoints[1].snapshot.clock.time) / speed
                if checkpoints[1:]
                else 0.0
            )
            if span < _MAX_SPAN and self.size <= most:
                return
            gaps = [
                b - a
                for a, b in pairwise([*(checkpoint.work for checkpoint in checkpoints), self._work])
            ]
            joined = [a + b for a, b in pairwise(gaps)]
            if span >= _MIN_SPAN or min(joined, default=math.inf) > _MAX_GAP:
                del checkpoints[0]
            else:
                del checkpoints[1 + self._least_needed(joined)]

    def _least_needed(self, joined: list[float]) -> int:
        """`joined` has the gap that each checkpoint but the first would leave, in s of work."""
        fading = max(_RECENT_SHARE * (self._work - self._checkpoints[0].work), _MIN_GAP)

        def loss(index: int) -> tuple[bool, float]:
            age = self._work - self._checkpoints[1 + index].work
            weight = 1 + (_RECENT_WEIGHT - 1) * math.exp(-age / fading)
            return joined[index] > _MAX_GAP, joined[index] * weight

        return min(range(len(joined)), key=loss)


def _as_stepped(scene: Scene) -> list[object]:
    """All of a scene that a step may read, with its objects in their order."""
    sees_camera = any(each.rate_per_screen for each in at_largest(scene).emitters.values())
    unread = {*ONLY_SEEN, "title", "description", "category", "order", "play", "plots"}
    unread -= {"camera" * sees_camera}
    tracks = [each for each in scene.tracks.values() if paths.parse(each.path)[0] not in unread]
    values = tree.values_of(scene) | {"tracks": tracks}
    read = (value for key, value in values.items() if key not in unread)
    return [[*value.items()] if isinstance(value, Mapping) else value for value in read]
