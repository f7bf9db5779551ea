"""The commonest births, for many emitters in one call: at a constant rate, with no `motion`.

Anything else goes through an emitter's schedule, in `source.py`.
"""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np

from sandbox.compute.arrays import Array, Indices, Layout
from sandbox.compute.jit import kernel, table_at
from sandbox.compute.scheduler import per_thread
from sandbox.maths.vec import put, wide
from sandbox.simulation.clock import Tick
from sandbox.simulation.events import NO_EVENTS, EventArray, blank_events
from sandbox.systems.emitters.birth import BirthBatch, Spawner, call_launch
from sandbox.systems.emitters.records import EmitterTable
from sandbox.systems.emitters.schedule import steady_births
from sandbox.systems.emitters.shapes.shape import Births
from sandbox.systems.emitters.source import even_sites, follow_sweep

MOST_AT_ONCE = 6000  # More births than this are worth sharing among threads.
_SOON = 1e-6  # s. It covers any rounding of the schedule's times.

# What became of each emitter: a count of births, or one of these.
NEEDS_SCHEDULE, NEEDS_ROOM = -1, -2
RESULT = np.dtype([("count", "i8"), ("first_id", "i8"), ("wait", "f8")])
_Results = Annotated[Array, Layout(RESULT, 1)]


class SteadyBirths(NamedTuple):
    """The `EventBatch` of one call."""

    spawners: Sequence[Spawner]
    names: Sequence[str]
    results: Array
    tick: Tick

    @property
    def time(self) -> float:
        return self.tick.start

    @property
    def nbytes(self) -> int:
        return self.results.nbytes

    def of(self, source: int) -> EventArray:
        spawner, (count, first_id, wait) = self.spawners[source], self.results[source].item()
        if count <= 0:
            return NO_EVENTS
        time, owner = self.time, ("emitters", self.names[source])
        sites = even_sites(spawner.emitter, time, 0.0, spawner.emitter.rate, wait, count)
        if owner in self.tick.sweeps:
            follow_sweep(sites.events, owner, self.tick)
        return BirthBatch(spawner, sites, first_id, count, time).of()


@per_thread
def site_space() -> tuple[Array, Array]:
    """The last two arguments of `spawn_steadily`."""
    return blank_events(MOST_AT_ONCE), np.arange(1, MOST_AT_ONCE + 1)


@kernel
def spawn_steadily(
    emitters: EmitterTable,
    members: Indices,
    start: float,
    end: float,
    results: _Results,
    sites: EventArray,
    ends: Indices,
) -> tuple[int, int]:
    """For the step between two times. Returns the births, and the members that need something."""
    total, undone = 0, 0
    for number in range(len(members)):
        emitter, result = emitters[members[number]], results[number]
        clock, until = (
            start - emitter.start + emitter.prewarm,
            end - emitter.start + emitter.prewarm,
        )
        count, wait = steady_births(emitter.rate, until - clock, emitter.wait)
        pool, alive = table_at(emitter.pool.table, np.float32), emitter.pool.count + count
        is_full = count > 0 and (alive > emitter.max_particles or count > MOST_AT_ONCE)
        if until + _SOON >= emitter.steady_until or is_full:
            result.count, undone = NEEDS_SCHEDULE, undone + 1
            continue
        if alive > pool.shape[1]:
            result.count, undone = NEEDS_ROOM, undone + 1
            continue
        result.count, result.first_id, result.wait = count, emitter.born, emitter.wait
        for k in range(count):
            site, velocity = sites[k], wide(emitter.velocity)
            site.delay = (emitter.wait + k) / emitter.rate
            # It rounds as `follow_sweep` does, so that either way gives the same bits.
            put(site.position, wide(emitter.position))
            offset = wide(emitter.offset) + velocity * (start + np.float64(site.delay) - start)
            put(site.position, wide(site.position) + offset)
            put(site.velocity, velocity)
        if count:
            spacing = np.float64(sites[count - 1].delay - sites[0].delay) / max(count - 1, 1)
            births = Births(
                emitter.pool.count, count, emitter.born, clock + sites[0].delay, spacing
            )
            spawn = emitter.spawn
            call_launch(spawn.launch, spawn, pool, births, sites, ends, 0, emitter.normal_row)
        emitter.pool.count, emitter.born, emitter.wait = alive, emitter.born + count, wait
        total += count
    return total, undone
