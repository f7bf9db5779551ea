"""Playing a history backwards. A world only steps forwards, so frames are cached ahead of need.

One stretch between two checkpoints is shown from its cached snapshots while the stretch before it
is stepped, a little in each frame. Each step is thus repeated once, however long the stretches are.
"""

import math
from time import perf_counter

from sandbox.history.rewind import RewindHistory
from sandbox.world import Snapshot, bytes_of, devices_of

_FRAME_RATE = 60  # 1/s. No more frames than this are cached.
_CACHE_SHARE = 0.25  # Of the history's budget, for the frames of one stretch.


class ReversePlay:
    """While it is in use, nothing else may step or change the world."""

    def __init__(self, history: RewindHistory) -> None:
        self._history, world = history, history.world
        self.began_at = world.time  # s
        self._frames = [world.snapshot()]  # In order of time. The last is on screen.
        self._stretch: list[Snapshot] = []  # The frames before those, as far as they are made.
        self._cursor: Snapshot | None = None  # Where its stepping stopped, if not at a frame.
        self._position = float(world.steps)

    @property
    def is_at_start(self) -> bool:
        return self._history.world.steps <= self._history.start

    def advance(self, elapsed: float, speed: float, timeout: float = math.inf) -> None:
        """Go back by `elapsed` seconds at so many simulated seconds a second.

        Stepping takes up to `timeout` seconds. If that is too little, time runs back more slowly.
        """
        world, frames = self._history.world, self._frames
        steps_a_second = speed * world.scene.simulation.step_rate
        wanted = elapsed * steps_a_second
        taken, to_take = self._cache(wanted, steps_a_second / _FRAME_RATE, timeout)
        cached = self._position - frames[0].clock.steps
        if to_take:  # The cached frames have to last until the next stretch is ready.
            wanted = min(wanted, cached * taken / (taken + to_take))
        self._position -= min(wanted, cached)
        while frames[1:] and frames[-2].clock.steps >= self._position - 0.5:
            frames.pop()
        if taken or world.steps != frames[-1].clock.steps:
            world.restore(frames[-1])

    def _cache(self, wanted: float, spacing: float, timeout: float) -> tuple[int, int]:
        """Returns the steps that it took, and those that the unfinished stretch still needs.

        It takes as many as the frame undoes, or more if the cached frames would run out.
        """
        history, world, frames = self._history, self._history.world, self._frames
        began, taken = perf_counter(), 0
        room = max(_CACHE_SHARE * history.budget / bytes_of(world), 1)
        while first := history.checkpoint_before(end := frames[0].clock.steps):
            cached = self._position - end
            if not self._stretch and cached > wanted and len(frames) > room + 1:
                break
            stride = max(math.floor(spacing), math.ceil((end - first.clock.steps) / room), 1)
            stretch = self._stretch = self._stretch or [first]
            reached, is_resumed = (self._cursor or stretch[-1]).clock.steps, False
            while stretch[-1].clock.steps + stride < end:
                to_take = end - reached
                queued = taken * devices_of(world).timer.seconds  # A GPU's steps return at once.
                is_in_time = taken >= wanted and cached * taken >= wanted * (taken + to_take)
                if taken and (is_in_time or max(perf_counter() - began, queued) >= timeout):
                    if is_resumed and reached > stretch[-1].clock.steps:
                        self._cursor = world.snapshot()
                    return taken, to_take
                if not is_resumed:
                    history.resume(self._cursor or stretch[-1])
                world.step()
                taken, reached, is_resumed, self._cursor = taken + 1, reached + 1, True, None
                if reached >= stretch[-1].clock.steps + stride:
                    stretch.append(world.snapshot())
            frames[:0], self._stretch, self._cursor = stretch, [], None
        return taken, 0
