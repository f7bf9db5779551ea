"""Giving new particles their starting values, each a pure function of the particle's id."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from sandbox.colliders.collider import Collider
from sandbox.compute import particles
from sandbox.compute.arrays import Array, Indices, Table32, Table64
from sandbox.compute.buffers import Buffer, Buffers
from sandbox.compute.jit import inline, kernel
from sandbox.compute.scheduler import Scheduler
from sandbox.maths import colors, rotations
from sandbox.maths.bounds import FASTEST, clamped_vec
from sandbox.maths.random import between, in_cone, rng_for, uniform
from sandbox.maths.vec import UP, Vec, load, store, times, turn_up_to, unit, wide
from sandbox.schema.values import bounds
from sandbox.systems.emitters import layout
from sandbox.systems.emitters.emitter import Emitter
from sandbox.systems.emitters.layout import EventArray, Sites
from sandbox.systems.emitters.shapes.shape import Litter, rng_of

_LITTER = 6000  # A birth costs some thirty steps, so blocks of them are short.
_EJECTIONS = ("direction", "normal", "outward")
_SPEED, _LIFETIME, _SIZE, _OPACITY, _COLOR, _HEADING, _, _TUMBLE = range(8, 16)  # Random channels.


class _Recipe(NamedTuple):
    turn: tuple[Vec, Vec, Vec]
    direction: Vec
    ejection: int
    spread_cosine: float
    tumble_cosine: float
    inherit_velocity: float
    speed: tuple[float, float]
    lifetime: tuple[float, float]
    size: tuple[float, float]
    opacity: tuple[float, float]
    picks_color: bool  # One of the swatches, rather than a mix of the first and the last.


class Brood(NamedTuple):
    """A batch of births, with all that is needed to make them again."""

    nursery: "Nursery"
    sites: Sites
    first_id: int
    size: int
    time: float  # s: what the sites' delays count from

    def events(self, scheduler: Scheduler) -> Array:
        """The births as events. They are made again on demand, which spares storing them."""
        pool = Buffers([*particles.BUFFERS, Buffer("normal", 3)])
        self.nursery.deliver(self, pool, scheduler)
        events = layout.blank_events(self.size)
        for name in ("position", "velocity", "normal"):
            events[name] = pool[name].T
        events["delay"], events["color"] = -pool["age"][0], pool["color"][0]
        events["id"] = pool["id"][0].view(np.uint32)
        return events


class Nursery:
    """An emitter's starting values, in the form that kernels take."""

    def __init__(self, emitter: Emitter, key: int, colliders: Mapping[str, Collider]) -> None:
        self.shape = emitter.shape.sampler(colliders)
        self._emitter, self._key = emitter, key
        ends = (emitter.color,) if isinstance(emitter.color, str) else emitter.color
        self._swatches = np.array([colors.srgb(c) for c in emitter.palette or ends]).T.copy()
        x, y, z = map(Vec.of, rotations.from_angles(emitter.shape.rotation))
        self._recipe = _Recipe(
            turn=(x, y, z),
            direction=unit(Vec(*emitter.direction)),
            ejection=_EJECTIONS.index(emitter.eject),
            spread_cosine=math.cos(math.radians(emitter.spread)),
            tumble_cosine=math.cos(math.radians(emitter.tumble)),
            inherit_velocity=emitter.inherit_velocity,
            speed=bounds(emitter.speed),
            lifetime=bounds(emitter.lifetime),
            size=bounds(emitter.size),
            opacity=bounds(emitter.opacity),
            picks_color=bool(emitter.palette),
        )

    def deliver(self, brood: Brood, pool: Buffers, scheduler: Scheduler) -> int:
        """Add a brood to the pool, and return the column of its first particle."""
        first, normal_row = pool.extend(brood.size), pool.row("normal")
        delays = brood.sites.events["delay"]
        spacing = float(delays[-1] - delays[0]) / max(int(brood.sites.ends[-1]) - 1, 1)

        def fill(skip: int, size: int) -> None:
            time = brood.time + float(delays[0]) + skip * spacing
            when = time, self._emitter.clock_at(time), spacing
            litter = Litter(first + skip, size, brood.first_id + skip, self._key, *when)
            self.shape.place(pool.table, litter)
            launch(pool.table, litter, self._recipe, self._swatches, *brood.sites, skip, normal_row)

        scheduler.map(fill, brood.size, _LITTER)
        return first


@kernel
def launch(
    pool: Table32,
    litter: Litter,
    recipe: _Recipe,
    swatches: Table64,
    sites: EventArray,
    ends: Indices,
    skip: int,
    normal_row: int,
) -> None:
    """Finish what the shape began. `skip` births of these sites come before this litter."""
    at = 0
    for k in range(litter.size):
        while ends[at] <= skip + k:
            at += 1
        site, rng, i = sites[at], rng_of(litter, k), litter.first + k
        offset = times(recipe.turn, wide(load(pool, particles.POSITION, i)))
        normal = times(recipe.turn, wide(load(pool, particles.VELOCITY, i)))
        heading = recipe.direction
        if recipe.ejection:
            heading = normal if recipe.ejection == 1 else unit(offset)
        if recipe.spread_cosine < 1.0:
            heading = turn_up_to(heading, in_cone(recipe.spread_cosine, rng, _HEADING))

        up = wide(site.normal)
        if recipe.tumble_cosine < 1.0:
            site_rng = rng_for(litter.key, litter.first_id - skip + ends[at] - 1)
            up = turn_up_to(up, in_cone(recipe.tumble_cosine, site_rng, _TUMBLE))
        if up != UP:
            up = unit(up)
            offset, normal = turn_up_to(up, offset), turn_up_to(up, normal)
            heading = turn_up_to(up, heading)

        position = wide(site.position) + offset
        carried = wide(site.velocity) * recipe.inherit_velocity
        store(pool, particles.POSITION, i, position)
        store(pool, particles.PREVIOUS, i, position)
        velocity = carried + heading * between(recipe.speed, rng, _SPEED)
        store(pool, particles.VELOCITY, i, clamped_vec(velocity, FASTEST))
        if normal_row >= 0:
            store(pool, normal_row, i, normal)
        pool[particles.AGE, i] = 0.0 - site.delay
        pool[particles.LIFETIME, i] = between(recipe.lifetime, rng, _LIFETIME)
        pool[particles.ID, i] = np.uint32(litter.first_id + k).view(np.float32)
        pool[particles.SIZE, i] = between(recipe.size, rng, _SIZE)
        pool[particles.OPACITY, i] = between(recipe.opacity, rng, _OPACITY)
        pool[particles.COLOR, i] = _color(
            swatches, recipe.picks_color, uniform(rng, _COLOR), site.color
        )


@inline
def _color(swatches: Table64, picks: bool, share: float, tint: int) -> int:
    if picks:
        own = load(swatches, 0, int(share * swatches.shape[1]))
    else:
        own = (
            load(swatches, 0, 0) * (1.0 - share) + load(swatches, 0, swatches.shape[1] - 1) * share
        )
    red = int(own.x * (tint >> 16) + 0.5)
    green = int(own.y * (tint >> 8 & 255) + 0.5)
    return red << 16 | green << 8 | int(own.z * (tint & 255) + 0.5)
