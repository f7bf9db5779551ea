"""An emitter's own births in one step: its schedule, laid along its path."""

import numpy as np
from numpy.typing import ArrayLike

from sandbox.compute.arrays import Array
from sandbox.simulation.clock import ObjectId, Tick
from sandbox.simulation.events import blank_events
from sandbox.simulation.shared import ScreenShare
from sandbox.systems.emitters.birth import Spawner
from sandbox.systems.emitters.emitter import Emitter
from sandbox.systems.emitters.schedule import steady_births
from sandbox.systems.emitters.sites import Sites


def scheduled_sites(
    name: str, spawner: Spawner, tick: Tick, wait: float, screen_share: ScreenShare
) -> tuple[list[Sites], float]:
    """The step's births, and the new `wait` of `steady_births`."""
    emitter = spawner.emitter
    clock = emitter.clock_at(tick.start)
    begin, end = max(clock, 0.0), emitter.clock_at(tick.end)
    if emitter.duration is not None:
        end = min(end, emitter.duration)
    if end <= begin:
        return [], wait
    # An edit may be moving the emitter, or the collider that is its shape.
    carriers = ("emitters", name), ("colliders", emitter.shape.collider_name or "")
    swept = [owner for owner in carriers if owner in tick.sweeps]
    found = [
        sites_on_path(emitter, tick.start, [max(when - clock, 0.0)], [count])
        for when, count in emitter.bursts_between(begin, end, spawner.stream)
    ]
    middle, speed, share = (begin + end) / 2, 0.0, 0.0
    time = tick.start + middle - clock
    if emitter.rate_per_metre:
        velocity = emitter.path(time)[1] + sum(tick.swept(owner, time)[1] for owner in swept)
        speed = float(np.linalg.norm(velocity))
    if emitter.rate_per_screen:
        share = screen_share(emitter.centre(time), emitter.shape.reach_at(spawner.geometry, middle))
    rate = emitter.rate_at(middle, speed, share, spawner.stream)
    count, next_wait = steady_births(rate, end - begin, wait)
    if count:
        found.append(even_sites(emitter, tick.start, begin - clock, rate, wait, count))
    for events, _ in found:
        if emitter.space == "local":
            events["position"], events["velocity"] = place_of(name, emitter, tick.start, tick), 0
            continue
        for owner in swept:
            follow_sweep(events, owner, tick)
    return found, next_wait


def follow_sweep(events: Array, owner: ObjectId, tick: Tick) -> None:
    """Lay sites along the way of an object that an edit or a track is moving."""
    offset, velocity = tick.swept(owner, tick.start + events["delay"].astype(float))
    events["position"] += offset
    events["velocity"] += velocity


def place_of(name: str, emitter: Emitter, time: float, tick: Tick) -> Array:
    """(3,), m, at a time within the step."""
    place, owner = emitter.path(time)[0], ("emitters", name)
    return place + tick.swept(owner, time)[0] if owner in tick.sweeps else place


def even_sites(
    emitter: Emitter, time: float, delay: float, rate: float, wait: float, count: int
) -> Sites:
    """Those of `steady_births`, from `delay` seconds after `time`."""
    numbers = np.arange(max(min(count, emitter.max_particles), 1))
    ends = numbers + 1
    ends[-1] = count  # Those without room share a site, only to be counted as dropped.
    return sites_on_path(emitter, time, delay + (wait + numbers) / rate, ends)


def sites_on_path(emitter: Emitter, time: float, delays: ArrayLike, ends: ArrayLike) -> Sites:
    """Where the emitter is, at `delays` seconds after `time`."""
    events = blank_events(np.size(delays))
    events["delay"] = delays
    if emitter.motion is None:
        events["position"] = emitter.position
    else:
        events["position"], events["velocity"] = emitter.path(np.add(time, delays))
    return Sites(events, np.asarray(ends, np.int64))
