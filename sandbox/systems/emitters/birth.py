"""Giving new particles their starting values, each a pure function of the particle's id."""

import math
from collections.abc import Callable, Set
from typing import Annotated, Any, NamedTuple, cast

import numpy as np

from sandbox.compute import particles
from sandbox.compute.arrays import Array, Indices, Layout, Table32, Table64
from sandbox.compute.buffers import Buffer, Buffers
from sandbox.compute.jit import Callback, by_address, callback, inline, kernel, locate, table_at
from sandbox.compute.scheduler import Scheduler
from sandbox.geometry.figures.places import color_of
from sandbox.maths import colors, rotations
from sandbox.maths.bounds import FASTEST, clamped_vec
from sandbox.maths.random import between, in_cone, rng_for, uniform
from sandbox.maths.vec import UP, Vec, load, store, times, turn_up_to, unit, wide
from sandbox.simulation.events import EventArray, blank_events
from sandbox.systems.emitters.emitter import Emitter
from sandbox.systems.emitters.shapes.shape import SHAPE_DATA, Births, Geometry, call_place
from sandbox.systems.emitters.sites import Sites

_BLOCK = 6000  # A birth costs some thirty steps, so blocks of them are short.
_ONE_THREAD = Scheduler(1)
_EJECTIONS = ("direction", "normal", "outward")
_SPEED, _LIFETIME, _SIZE, _OPACITY, _COLOR, _HEADING, _, _TUMBLE = range(8, 16)  # Random channels.
_RANGES = ("speed", "lifetime", "size", "opacity")

SPAWN_DATA = np.dtype(
    [
        ("launch", "i8"),  # The callback's address.
        ("stream", "u8"),  # Of its random numbers.
        ("shape", SHAPE_DATA),
        ("turn", "f8", (3, 3)),
        ("direction", "f8", 3),
        ("ejection", "i8"),
        ("spread_cosine", "f8"),
        ("tumble_cosine", "f8"),
        ("inherit_velocity", "f8"),
        *((name, "f8", 2) for name in _RANGES),
        ("swatches", "i8", 3),  # Where its table of sRGB colours is.
        ("picks_color", "?"),  # One of the swatches, rather than a mix of the first and the last.
    ],
    align=True,
)
SpawnData = Annotated[Any, Layout(SPAWN_DATA, 0)]
_SpawnArray = Annotated[Array, Layout(SPAWN_DATA, 1)]
# The keys of an emitter that make one field of the record each: its name, and its value.
_FIELDS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "direction": ("direction", lambda direction: unit(Vec(*direction))),
    "spread": ("spread_cosine", lambda degrees: math.cos(math.radians(degrees))),
    "tumble": ("tumble_cosine", lambda degrees: math.cos(math.radians(degrees))),
    "inherit_velocity": ("inherit_velocity", float),
    **{
        name: (name, lambda ends: ends if type(ends) is tuple else (ends, ends)) for name in _RANGES
    },
}
LAUNCH_KEYS = frozenset({*_FIELDS, "color"})


class Spawner:
    """An emitter's starting values, as kernels take them. It never changes."""

    def __init__(self, emitter: Emitter, stream: int, geometry: Geometry) -> None:
        self.emitter, self.stream, self.geometry = emitter, stream, geometry
        self.swatches = _swatches_of(emitter)
        fields = {
            "launch": launch.address,
            "stream": stream,
            "turn": rotations.from_angles(emitter.shape.rotation),
            "ejection": _EJECTIONS.index(emitter.eject),
            **{name: made(getattr(emitter, key)) for key, (name, made) in _FIELDS.items()},
            "swatches": locate(self.swatches),
            "picks_color": bool(emitter.palette),
        }
        self.data = np.zeros(1, SPAWN_DATA)
        place = cast(Callback[..., Any], emitter.shape.kernels[0]).address
        for record, values in (
            (self.data[0], fields),
            (self.data[0]["shape"], geometry.fields | {"place": place}),
        ):
            for name, value in values.items():
                record[name] = value

    def retuned(self, emitter: Emitter, keys: Set[str], record: Any) -> "Spawner":
        """For an emitter that differs only in these keys. Its `record` gets the new values too."""
        new = object.__new__(Spawner)
        new.__dict__, new.emitter = self.__dict__.copy(), emitter
        if LAUNCH_KEYS.isdisjoint(keys):
            return new
        # NumPy would copy it field by field, which takes many times as long.
        new.data = np.frombuffer(bytearray(self.data.tobytes()), SPAWN_DATA)
        own, shared = new.data[0], record["spawn"]
        for key in keys:
            if key in _FIELDS:
                name, made = _FIELDS[key]
                own[name] = shared[name] = made(getattr(emitter, key))
            elif key == "color":
                new.swatches = _swatches_of(emitter)
                own["swatches"] = shared["swatches"] = locate(new.swatches)
        return new

    def __reduce__(self) -> tuple[Any, ...]:
        # The addresses in its record mean nothing to another process.
        return _spawner_of, (self.emitter, self.stream, self.geometry.carrier)

    def data_at(self, time: float) -> Array:
        """Its record, (1,), for births from that time on."""
        if not (carrier := self.geometry.carrier):
            return self.data
        data = self.data.copy()
        data["shape"]["origin"], data["shape"]["velocity"] = carrier.path(time)
        data["shape"]["spun"] = carrier.spun(time)
        return data

    def spawn(self, batch: "BirthBatch", pool: Buffers, scheduler: Scheduler) -> int:
        """Add a batch to the pool, and return the index of its first particle."""
        first, normal_row = pool.extend(batch.size), pool.row("normal")
        delays = batch.sites.events["delay"]
        spacing = float(delays[-1] - delays[0]) / max(int(batch.sites.ends[-1]) - 1, 1)

        def fill(skip: int, size: int) -> None:
            time = batch.time + float(delays[0]) + skip * spacing
            clock = self.emitter.clock_at(time)
            births = Births(first + skip, size, batch.first_id + skip, clock, spacing)
            spawn_at(self.data_at(time), pool.table, births, *batch.sites, skip, normal_row)

        scheduler.map(fill, batch.size, _BLOCK)
        return first


def _swatches_of(emitter: Emitter) -> Array:
    ends = (emitter.color,) if isinstance(emitter.color, str) else emitter.color
    return np.array([colors.srgb(c) for c in emitter.palette or ends]).T.copy()


def _spawner_of(emitter: Emitter, stream: int, carrier: Any) -> Spawner:
    colliders = {emitter.shape.collider_name or "": carrier}
    return Spawner(emitter, stream, emitter.shape.geometry(colliders))


class BirthBatch(NamedTuple):
    """Some births. Their events are made again on demand, which spares storing them."""

    spawner: Spawner
    sites: Sites
    first_id: int
    size: int
    time: float  # s: what the sites' delays count from

    @property
    def nbytes(self) -> int:
        return self.sites.events.nbytes

    def of(self, source: int = 0) -> EventArray:
        pool = Buffers([*particles.BUFFERS, Buffer("normal", 3)])
        self.spawner.spawn(self, pool, _ONE_THREAD)
        events = blank_events(self.size)
        for name in ("position", "velocity", "normal"):
            events[name] = pool[name].T
        events["delay"], events["color"] = -pool["age"][0], pool["color"][0]
        events["id"] = pool["id"][0]
        return events


class Site(NamedTuple):
    """Where and when one particle is born."""

    position: Vec  # m
    velocity: Vec  # m/s
    normal: Vec
    delay: float  # s
    color: int
    last_id: int  # Of the site's last birth. It seeds the tumble that all of them share.


@callback
def launch(
    spawn: SpawnData,
    pool: Table32,
    births: Births,
    sites: EventArray,
    ends: Indices,
    skip: int,
    normal_row: int,
) -> None:
    """Fill in new particles. `skip` births of these sites come before them."""
    call_place(spawn.shape.place, spawn.shape, pool, births, spawn.stream)
    at = 0
    for k in range(births.size):
        while ends[at] <= skip + k:
            at += 1
        event, i, last_id = sites[at], births.first + k, births.first_id - skip + ends[at] - 1
        place = wide(event.position), wide(event.velocity), wide(event.normal)
        site = Site(*place, event.delay, event.color, last_id)
        offset, normal = load(pool, particles.POSITION, i), load(pool, particles.VELOCITY, i)
        launch_one(spawn, pool, i, births.first_id + k, site, offset, normal, normal_row)


@inline
def launch_one(
    spawn: SpawnData,
    pool: Table32,
    i: int,
    number: int,
    site: Site,
    in_shape: Vec,
    shape_normal: Vec,
    normal_row: int,
) -> Vec:
    """Fill in particle `i`, whose id is `number`, from its shape's sample. Returns its normal."""
    turn = wide(spawn.turn[0]), wide(spawn.turn[1]), wide(spawn.turn[2])
    offset, normal = times(turn, wide(in_shape)), times(turn, wide(shape_normal))
    rng, heading = rng_for(spawn.stream, number), wide(spawn.direction)
    if spawn.ejection:
        heading = normal if spawn.ejection == 1 else unit(offset)
    if spawn.spread_cosine < 1.0:
        heading = turn_up_to(heading, in_cone(spawn.spread_cosine, rng, _HEADING))

    up = site.normal
    if spawn.tumble_cosine < 1.0:
        site_rng = rng_for(spawn.stream, site.last_id)
        up = turn_up_to(up, in_cone(spawn.tumble_cosine, site_rng, _TUMBLE))
    if up != UP:
        up = unit(up)
        offset, normal = turn_up_to(up, offset), turn_up_to(up, normal)
        heading = turn_up_to(up, heading)

    position = site.position + offset
    store(pool, particles.POSITION, i, position)
    store(pool, particles.PREVIOUS, i, position)
    velocity = site.velocity * spawn.inherit_velocity + heading * between(spawn.speed, rng, _SPEED)
    store(pool, particles.VELOCITY, i, clamped_vec(velocity, FASTEST))
    if normal_row >= 0:
        store(pool, normal_row, i, normal)
    pool[particles.AGE, i] = 0.0 - site.delay
    pool[particles.LIFETIME, i] = between(spawn.lifetime, rng, _LIFETIME)
    pool[particles.ID, i] = np.uint32(number).view(np.float32)
    pool[particles.SIZE, i] = between(spawn.size, rng, _SIZE)
    pool[particles.OPACITY, i] = between(spawn.opacity, rng, _OPACITY)
    swatches, share = table_at(spawn.swatches, np.float64), uniform(rng, _COLOR)
    tint = int(site.color)
    if spawn.shape.has_colors:
        tint = _product(tint, color_of(table_at(spawn.shape.table, np.float32), number))
    pool[particles.COLOR, i] = _color(swatches, spawn.picks_color, share, tint)
    return normal


call_launch = by_address(launch.function)


@kernel
def spawn_at(
    spawn: _SpawnArray,
    pool: Table32,
    births: Births,
    sites: EventArray,
    ends: Indices,
    skip: int,
    normal_row: int,
) -> None:
    call_launch(spawn[0].launch, spawn[0], pool, births, sites, ends, skip, normal_row)


@inline
def _product(a: int, b: int) -> int:
    """Of two colours, each 0xRRGGBB."""
    red, green = (a >> 16) * (b >> 16) // 255, (a >> 8 & 255) * (b >> 8 & 255) // 255
    return red << 16 | green << 8 | (a & 255) * (b & 255) // 255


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
