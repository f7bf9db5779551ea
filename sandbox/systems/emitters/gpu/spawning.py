"""Births on the GPU. One invocation decides how many there is room for, and the rest make them."""

from typing import Any, NamedTuple

import numpy as np

from sandbox.compute.arrays import single
from sandbox.compute.gpu.arrays import GpuArray
from sandbox.compute.gpu.buffers import Counts, GpuBuffers, set_counts
from sandbox.compute.gpu.glsl.program import COUNT
from sandbox.compute.gpu.intrinsics import atomic_add
from sandbox.compute.gpu.scan import set_count
from sandbox.compute.particles import AGE, LIFETIME, OPACITY, POSE, POSITION, VELOCITY
from sandbox.maths.random import rng_for
from sandbox.maths.vec import ZERO, load, put, store
from sandbox.systems.emitters.birth import Spawner, launch_one
from sandbox.systems.emitters.gpu.events import Slots, event_space
from sandbox.systems.emitters.gpu.rows import Rows
from sandbox.systems.emitters.gpu.sites import MOST_BIRTHS, GpuSites, site_of
from sandbox.systems.emitters.shapes.shape import Birth
from sandbox.systems.emitters.sites import write_event

_POSE_ROWS = POSE.width
COUNTERS = np.dtype(
    [
        ("born", "u8"),
        ("dropped", "u8"),
        ("in_step", "i4"),  # Births so far in this step.
        ("expiring", "i4"),  # Particles that will die of age in it, if they have been counted.
    ]
)
_BATCH = np.dtype(
    [
        ("size", "i4", COUNT + 1),  # As `Device.run` takes it.
        ("first_id", "u8"),
        ("first_delay", "f8"),  # s
        ("spacing", "f8"),  # s from each birth to the next, on average
        ("first", "i4"),  # Its index in the pool.
    ],
    align=True,
)


class Share(NamedTuple):
    """The births of some sites that one batch makes. It has no more than a page."""

    skip: int
    limit: int
    max_particles: int
    starts_step: bool  # No earlier births count against `max_particles`.


class _Launch(NamedTuple):
    spawn: Any  # A record of `SPAWN_DATA`.
    sample: Any  # The shape's function.
    clock: float  # s on the emitter's own clock, when the sites' delays are 0
    skip: int
    rows: Rows
    min_opacity: float
    fade: Any  # (2, k): shares of life, and the factor on opacity at each


def shares_of(pool: GpuBuffers, sites: GpuSites, most: int, starts_step: bool) -> list[Share]:
    """The last takes all that are left, if only to count them as dropped."""
    *skips, last = range(0, max(min(sites.most, most), 1), pool.page_size)
    limits = [*((skip, pool.page_size) for skip in skips), (last, MOST_BIRTHS)]
    return [Share(skip, limit, most, starts_step and not skip) for skip, limit in limits]


def count_expiring(pool: GpuBuffers, counters: GpuArray, step: float) -> None:
    expiry_row = Rows.of(pool).expiry
    for page in pool.pages():
        pool.device.run(
            _expire, page.alive, page.table, counters["expiring"], expiry_row, single(step)
        )


def spawn(
    pool: GpuBuffers,
    counters: GpuArray,
    spawner: Spawner,
    sites: GpuSites,
    share: Share,
    time: float,
) -> Slots:
    """Add particles to a pool that has room. The sites' delays count from `time`, in seconds."""
    device, emitter = pool.device, spawner.emitter
    batch, events = device.empty((), _BATCH), event_space(pool, size_of(sites, share))
    device.run(_plan, 1, batch, counters, pool.counts, sites, share)
    data = spawner.data_at(time).copy()
    data["swatches"] = device.heap.locate(spawner.swatches)
    if (table := spawner.geometry.table) is not None:
        data["shape"]["table"] = device.heap.locate(table)
    fade = emitter.min_opacity, emitter.opacity_stops
    launch = _Launch(
        data[0], emitter.shape.sample, emitter.clock_at(time), share.skip, Rows.of(pool), *fade
    )
    for page in pool.pages():
        device.run(_launch, batch["size"], page.table, page.first, batch, events, sites, launch)
    return Slots(events, batch["size"])


def size_of(sites: GpuSites, share: Share) -> int:
    """A bound on the births of a batch."""
    return min(min(sites.most, share.max_particles) - share.skip, share.limit)


def _expire(i: int, table: Any, expiring: Any, expiry_row: int, step: float) -> None:
    if table[AGE, i] + step >= table[expiry_row, i]:
        atomic_add(expiring, 0, 1)


def _plan(_: int, batch: Any, counters: Any, counts: Counts, sites: GpuSites, share: Share) -> None:
    total, alive = sites.total[COUNT], counts.total[COUNT]
    wanted = min(max(total - share.skip, 0), share.limit)
    in_step = 0 if share.starts_step else counters.in_step
    room = share.max_particles - max(alive - counters.expiring, in_step)
    size = max(min(wanted, room, share.max_particles - share.skip), 0)
    set_count(batch.size, size)
    set_counts(counts, alive + size)
    batch.first, batch.first_id = alive, counters.born
    counters.born, counters.dropped = counters.born + size, counters.dropped + (wanted - size)
    counters.in_step, counters.expiring = in_step + size, 0
    if size:
        first, last = site_of(sites, 0, 0).delay, site_of(sites, total - 1, 0).delay
        batch.first_delay, batch.spacing = first, float(last - first) / max(total - 1, 1)


def _launch(
    k: int, table: Any, page_first: int, batch: Any, events: Any, sites: GpuSites, launch: _Launch
) -> None:
    i = batch.first + k - page_first
    if not 0 <= i < table.shape[1]:
        return
    spawn, number, rows = launch.spawn, batch.first_id + k, launch.rows
    site = site_of(sites, launch.skip + k, batch.first_id - launch.skip)
    elapsed = batch.first_delay + (launch.skip + k) * batch.spacing
    birth = Birth(rng_for(spawn.stream, number), number, launch.clock + elapsed, elapsed)
    offset, normal = launch.sample(spawn.shape, birth)
    normal = launch_one(spawn, table, i, number, site, offset, normal, rows.normal)
    position = load(table, POSITION, i)
    write_event(events[k], table, i, position, load(table, VELOCITY, i), site.delay)
    put(events[k].normal, normal)

    if rows.expiry != LIFETIME:
        needed = single(launch.min_opacity) / max(table[OPACITY, i], single(1e-30))
        table[rows.expiry, i] = _visible_share(launch.fade, needed) * table[LIFETIME, i]
    for point in range(rows.trail_points):
        store(table, rows.trail + 3 * point, i, position)
    if rows.anchor >= 0:
        table[rows.anchor, i] = 0
    if rows.slot >= 0:
        table[rows.slot, i] = table[rows.foam, i] = 0
    if rows.acceleration >= 0:
        store(table, rows.acceleration, i, ZERO)
    for row in range(_POSE_ROWS if rows.pose >= 0 else 0):
        table[rows.pose + row, i] = 0


def _visible_share(fade: Any, needed: float) -> float:
    """`Look.visible_share`, for one particle."""
    end = last = fade.shape[1] - 1
    while last >= 0 and fade[1, last] < needed:
        last -= 1
    before, after = max(last, 0), min(last + 1, end)
    part = (fade[1, before] - needed) / max(fade[1, before] - fade[1, after], 1e-30)
    return float(fade[0, before] + min(max(part, 0.0), 1.0) * (fade[0, after] - fade[0, before]))
