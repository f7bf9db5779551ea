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
_LEAD = 1.5  # A stretch is stepped this many times as fast as it is needed, time allowing.


class ReversePlay:
    """While it is in use, nothing else may step or change the world."""

    def __init__(self, history: RewindHistory) -> None:
        self._history, world = history, history.world
        self.began_at = world.time  # s
        self._frames = [world.snapshot()]  # In order of time. The last is on screen.
        self._stretch: list[Snapshot] = []  # The frames before those, as far as they are made.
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
        """Returns the steps that it took, and those that the unfinished stretch still needs."""
        history, world, frames = self._history, self._history.world, self._frames
        began, taken = perf_counter(), 0
        while first := history.checkpoint_before(end := frames[0].clock.steps):
            length, cached = end - first.clock.steps, self._position - end
            if not self._stretch and cached > _LEAD * (length + wanted):
                break
            room = max(_CACHE_SHARE * history.budget / bytes_of(world), 1)
            stride = max(math.floor(spacing), math.ceil(length / room), 1)
            stretch = self._stretch = self._stretch or [first]
            is_resumed = False
            while (to_take := end - stride - stretch[-1].clock.steps) > 0:
                queued = taken * devices_of(world).timer.seconds  # A GPU's steps return at once.
                is_ahead = taken >= wanted and cached * taken >= _LEAD * wanted * (taken + to_take)
                if taken and (is_ahead or max(perf_counter() - began, queued) >= timeout):
                    return taken, to_take
                if not is_resumed:
                    history.resume(stretch[-1])
                world.step(stride)
                stretch.append(world.snapshot())
                taken, is_resumed = taken + stride, True
            frames[:0], self._stretch = stretch, []
        return taken, 0
