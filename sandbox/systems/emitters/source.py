"""An emitter's own births in one step: its schedule, laid along its path."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from sandbox.maths.vec import Vec
from sandbox.simulation.clock import Tick
from sandbox.systems.emitters import layout
from sandbox.systems.emitters.emitter import Emitter
from sandbox.systems.emitters.layout import Sites
from sandbox.systems.emitters.schedule import steady_births
from sandbox.systems.emitters.shapes.shape import Sampler

ScreenShare = Callable[[Vec, float], float]  # Of a sphere, by its centre and radius.


class Source:
    def __init__(
        self, name: str, emitter: Emitter, key: int, shape: Sampler, screen_share: ScreenShare
    ) -> None:
        self._thing, self._emitter, self._key = ("emitters", name), emitter, key
        self._shape, self._screen_share = shape, screen_share

    def sites_in(self, tick: Tick, wait: float) -> tuple[list[Sites], float]:
        """The step's births, and the new `wait` of `steady_births`."""
        emitter = self._emitter
        clock = emitter.clock_at(tick.start)
        begin, end = max(clock, 0.0), emitter.clock_at(tick.end)
        if emitter.duration is not None:
            end = min(end, emitter.duration)
        if end <= begin:
            return [], wait
        found = [
            self.sites(tick.start, [max(when - clock, 0.0)], [count])
            for when, count in emitter.bursts_between(begin, end, self._key)
        ]
        rate = self._rate((begin + end) / 2, tick.start + (begin + end) / 2 - clock, tick)
        count, next_wait = steady_births(rate, end - begin, wait)
        if count:
            numbers = np.arange(max(min(count, emitter.max_particles), 1))
            ends = numbers + 1
            ends[-1] = count  # Those without room share a site, only to be counted as dropped.
            found.append(self.sites(tick.start, begin - clock + (wait + numbers) / rate, ends))
        if self._thing in tick.sweeps:
            for events, _ in found:
                offset, velocity = tick.swept(
                    self._thing, tick.start + events["delay"].astype(float)
                )
                events["position"] += offset
                events["velocity"] += velocity
        return found, next_wait

    def sites(self, time: float, delays: ArrayLike, ends: ArrayLike) -> Sites:
        """Sites on the emitter's path, at `delays` seconds after `time`."""
        events = layout.blank_events(np.size(delays))
        events["delay"] = delays
        if self._emitter.motion is None:
            events["position"] = self._emitter.position
        else:
            events["position"], events["velocity"] = self._emitter.path(np.add(time, delays))
        return Sites(events, np.asarray(ends, np.int64))

    def _rate(self, clock: float, time: float, tick: Tick) -> float:
        emitter, speed, share = self._emitter, 0.0, 0.0
        if emitter.rate_per_metre:
            swept = tick.swept(self._thing, time)[1] if self._thing in tick.sweeps else 0.0
            speed = float(np.linalg.norm(emitter.path(time)[1] + swept))
        if emitter.rate_per_screen:
            share = self._screen_share(emitter.centre(time), self._shape.reach(clock))
        return emitter.rate_at(clock, speed, share, self._key)
