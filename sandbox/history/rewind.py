"""Rewinding. Any past step is a snapshot, and the logged changes and steps that followed it."""

import math
from bisect import bisect_right
from itertools import pairwise
from time import perf_counter
from typing import NamedTuple

from sandbox.scene.edits import Edit
from sandbox.world import Snapshot, World, bytes_of
from sandbox.world.actions import Action, LetGo

BUDGET = 512 * 2**20  # bytes
_PROMISED, _KEPT = 60.0, 120.0  # s of play
# Snapshots are spaced by the work of stepping between them, which is what a seek has to repeat.
_CLOSEST, _FURTHEST = 0.025, 3.0  # s of work
_WORK_PER_COPY = 40  # Stepping takes at least this many times as long as taking snapshots.


class _Mark(NamedTuple):
    snapshot: Snapshot
    work: float  # s spent stepping before it
    size: int  # bytes


class RewindHistory:
    """Its owner makes all changes through `apply`, and calls `stepped` after each step."""

    def __init__(self, world: World, budget: int = BUDGET) -> None:
        self.world, self.budget = world, budget
        self.scene, self.end, self.end_time = world.scene, world.steps, world.time  # The latest.
        self.first_scene, self.log = world.scene, world.log
        self._marks: list[_Mark] = []
        self._work = self._due = 0.0
        self._mark()

    @property
    def start(self) -> int:
        """The earliest step that can be reached."""
        return self._marks[0].snapshot.clock.steps if self._marks else self.end

    @property
    def start_time(self) -> float:
        return self._marks[0].snapshot.clock.time if self._marks else self.end_time

    @property
    def size(self) -> int:
        return sum(mark.size for mark in self._marks)

    @property
    def is_rewound(self) -> bool:
        return self.world.steps < self.end

    def changed_steps(self) -> list[int]:
        """Those at which something was done, from `start` on."""
        first = bisect_right(self.log, self.start - 1, key=lambda entry: entry.step)
        return [entry.step for entry in self.log[first:]]

    def apply(self, change: Edit | Action) -> None:
        """A change in the past starts a new future."""
        world = self.world
        if self.is_rewound:
            world.apply(LetGo())  # The stroke that was being replayed will now never end.
            del self._marks[self._marks_until(world.steps) :]
            self._work = self._due = self._marks[-1].work + _CLOSEST if self._marks else 0.0
            self._end_here()
        world.apply(change)
        self._end_here()

    def _end_here(self) -> None:
        world = self.world
        self.scene = world.scene
        self.end = world.steps
        self.end_time = world.time
        self.log = world.log

    def stepped(self, seconds: float) -> None:
        """`seconds` is how long the step took."""
        world = self.world
        if world.steps <= self.end:
            self._replay()
            return
        self._end_here()
        self._work += seconds
        if self._work >= self._due:
            self._mark()

    def seek(self, step: int, patience: float = math.inf) -> bool:
        """Go toward a step for up to `patience` seconds, and say whether it was reached."""
        world, step = self.world, min(max(step, self.start), self.end)
        deadline = perf_counter() + patience
        if self._marks:
            nearest = self._marks[self._marks_until(step) - 1].snapshot
            if not nearest.clock.steps <= world.steps <= step:
                world.restore(nearest)
                self._replay()
        while world.steps < step and perf_counter() < deadline:
            world.step()
        return world.steps >= step

    def _replay(self) -> None:
        world, log = self.world, self.log
        while len(world.log) < len(log) and log[len(world.log)].step == world.steps:
            world.apply(log[len(world.log)].change)

    def _marks_until(self, step: int) -> int:
        return bisect_right(self._marks, step, key=lambda mark: mark.snapshot.clock.steps)

    def _mark(self) -> None:
        began, size = perf_counter(), bytes_of(self.world)
        if size > self.budget / 2 and self._marks and self._work - self._marks[-1].work < _FURTHEST:
            self._due = self._marks[-1].work + _FURTHEST  # There is room for only one.
            return
        self._make_room(size)
        if size <= self.budget:
            self._marks.append(_Mark(self.world.snapshot(), self._work, size))
        self._due = self._work + max(_CLOSEST, _WORK_PER_COPY * (perf_counter() - began))

    def _make_room(self, size: int) -> None:
        marks, speed = self._marks, self.scene.simulation.speed
        while marks:
            # How far back it would still go without the oldest.
            reach = (self.end_time - marks[1].snapshot.clock.time) / speed if marks[1:] else 0.0
            if reach < _KEPT and self.size + size <= self.budget:
                return
            gaps = [b - a for a, b in pairwise([*(mark.work for mark in marks), self._work])]
            joined = [a + b for a, b in pairwise(gaps)]
            if reach >= _PROMISED or min(joined, default=math.inf) > _FURTHEST:
                del marks[0]
            else:
                del marks[1 + joined.index(min(joined))]
