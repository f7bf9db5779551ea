"""The kernel that steps emitted particles.

Tile by tile, while it is in cache: vector passes flag the few for whom a free flight is wrong
(newborn, dying, near a collider), those are set aside in a batch, and all particles fly. The batch
is then flown properly, by the fast path where that is enough and else by the resolver.
"""

from typing import NamedTuple

import numpy as np

from sandbox.colliders import batched, floors, protocol
from sandbox.colliders.batched import (
    AFTER,
    APPROACH,
    BEFORE,
    BEGIN,
    DONE,
    FIELD,
    IMPACT,
    IMPACT_CLOCK,
    NORMAL,
    UNTIL,
    Batch,
    Batches,
)
from sandbox.colliders.broad_phase import ColliderTable, flag_near
from sandbox.colliders.floors import NEAR_CONTAINER, NEAR_OTHER, TIMED
from sandbox.colliders.protocol import ColliderRows, Probe
from sandbox.colliders.resolver import Particle
from sandbox.compute import particles
from sandbox.compute.arrays import Flags, Indices, Table32, single, unsigned
from sandbox.compute.jit import inline, kernel, prefetch, table_at
from sandbox.compute.particles import AGE, POSITION, PREVIOUS, VELOCITY
from sandbox.compute.scheduler import BLOCK, TILE, per_thread
from sandbox.forces.force import PULL, RATE
from sandbox.maths.bounds import FASTEST, FURTHEST, clamped, clamped_vec
from sandbox.maths.flight import flight
from sandbox.maths.vec import ZERO, Vec, cast, dot, load, put, store, wide
from sandbox.simulation.events import EVENT, Event, EventArray
from sandbox.systems.emitters.records import EmitterData, EmitterTable, Tiles
from sandbox.systems.emitters.sites import normal_of, write_event

_DIES = 32  # A bit of a lane's flags.
_MANY_FLAGGED = (
    TILE // 16
)  # With this many flagged in a tile, it pays to look for those on a floor.


class Step(NamedTuple):
    """What holds for all the tiles of a call."""

    length: float  # s
    uniform: bool  # Each emitter's own field holds for all its particles.
    keeps_previous: bool
    # Addresses of callbacks. Compiled apart, they take a fraction of the time to compile.
    resolve_lane: int
    resolve_batch: int
    rest_on_floors: int


class Workspace(NamedTuple):
    """A thread's memory. The last three arrays are what a call finds."""

    batch: Batches
    flags: Flags
    flagged: Indices
    dead: Indices  # Ascending within each pool.
    deaths: EventArray
    hits: EventArray


class Rules(NamedTuple):
    """One emitter's values, where the compiler can see that they do not change."""

    step: float  # s
    particle: Particle
    expiry_row: int
    anchor_row: int
    normal_row: int
    uniform: bool
    flies: bool
    keeps_previous: bool


class Tile(NamedTuple):
    first: int  # In the pool.
    offset: int  # In the field.
    size: int


@per_thread
def workspace() -> Workspace:
    deaths, hits = np.empty((2, BLOCK), EVENT)
    batch, dead = np.zeros(1, batched.BATCH), np.empty(BLOCK, np.int64)
    return Workspace(batch, *protocol.flag_space(), dead, deaths, hits)


@kernel
def move_tiles(
    emitters: EmitterTable,
    tiles: Tiles,
    varying: Table32,
    colliders: ColliderTable,
    step: Step,
    space: Workspace,
) -> tuple[int, int, int]:
    """Step tiles in the field `varying`, stopping early if the events fill their arrays.

    Returns how many tiles were stepped, how many particles died, and how many hit something.
    """
    batch, died, hit = space.batch[0], 0, 0
    for number in range(len(tiles)):
        if max(died, hit) + TILE > len(space.dead):
            return number, died, hit
        data, emitter = tiles[number], emitters[tiles[number].emitter]
        pool, rules = table_at(emitter.pool.table, np.float32), _rules_of(emitter, step)
        tile = Tile(data.first, data.offset - tiles[0].offset, data.size)
        field = emitter.field[:] if step.uniform else varying
        size = _move_tile(pool, tile, field, colliders, rules, step, space)
        data.deaths, data.hits = -died, -hit
        for lane in range(size):
            rows, i = batch.rows[:], tile.first + space.flagged[lane]
            store(pool, POSITION, i, clamped_vec(load(rows, AFTER, lane), FURTHEST))
            store(pool, VELOCITY, i, clamped_vec(load(rows, AFTER + 3, lane), FASTEST))
            if rows[APPROACH, lane] >= 0:
                _event_from_lane(space.hits[hit], pool, i, rows, IMPACT, IMPACT_CLOCK, lane)
                put(space.hits[hit].normal, load(rows, NORMAL, lane))
                space.hits[hit].speed = rows[APPROACH, lane]
                hit += 1
            if batch.flags[lane] & _DIES:
                _event_from_lane(space.deaths[died], pool, i, rows, AFTER, UNTIL, lane)
                put(space.deaths[died].normal, normal_of(pool, rules.normal_row, i))
                space.dead[died] = i
                died += 1
        data.deaths, data.hits = data.deaths + died, data.hits + hit
    return len(tiles), died, hit


@inline
def _rules_of(emitter: EmitterData, step: Step) -> Rules:
    return Rules(
        step.length,
        Particle(emitter.radius, emitter.bounciness, emitter.mass),
        emitter.expiry_row,
        emitter.anchor_row if emitter.flies else -1,
        emitter.normal_row,
        step.uniform,
        emitter.flies,
        step.keeps_previous or emitter.keeps_previous,
    )


@inline
def _move_tile(
    pool: Table32,
    tile: Tile,
    field: Table32,
    colliders: ColliderTable,
    rules: Rules,
    step: Step,
    space: Workspace,
) -> int:
    """Returns how many were flagged. Their outcome is in the batch, and not yet in the pool."""
    batch, flags, flagged = space.batch[0], space.flags, space.flagged
    _age(pool, tile, rules, flags)
    probe = _probe(pool, tile, field, rules)
    flag_near(colliders, probe, flags, NEAR_CONTAINER, NEAR_OTHER)
    if rules.anchor_row >= 0:
        for k in range(tile.size):
            flags[k] &= TIMED if pool[rules.anchor_row, unsigned(tile.first + k)] else 255
    size, rows = protocol.list_flagged(flags, tile.size, flagged), batch.rows[:]
    on_floors = rules.uniform and size >= _MANY_FLAGGED and len(colliders.rows) > colliders.gridded
    if on_floors:
        pull, rate = wide(load(field, PULL, 0)), np.float64(field[RATE, 0])
        floors.call_rest_on_floors(step.rest_on_floors, colliders, probe, pull, rate, flags, rows)
        size = protocol.list_flagged(flags, tile.size, flagged)

    _gather_flagged(pool, tile, field, rules, flags, flagged[:size], batch)
    if rules.uniform and not on_floors:
        _integrate_uniform(pool, tile, field, rules.step if rules.flies else 0.0)
    else:
        _integrate(
            pool, tile, rows if on_floors else field, 0 if on_floors else tile.offset, rules.step
        )
    if rules.anchor_row >= 0:
        _hold(pool, tile, colliders.rows, rules)
    if size:
        direct = colliders.rows[colliders.gridded :]
        batched.call_resolve_batch(
            step.resolve_batch, batch, size, direct, rules.particle, rules.step
        )
        _resolve_rest(pool, tile, colliders, rules, flagged[:size], probe, batch, step.resolve_lane)
    return size


@inline
def _age(pool: Table32, tile: Tile, rules: Rules, flags: Flags) -> None:
    step, expiry = single(rules.step), unsigned(rules.expiry_row)
    for k in range(tile.size):
        i = unsigned(tile.first + k)
        age = pool[AGE, i]
        flags[k] = TIMED * ((age < single(0)) | (age + step >= pool[expiry, i]))
        pool[AGE, i] = age + step
    if rules.keeps_previous:
        for k in range(tile.size):
            store(pool, PREVIOUS, tile.first + k, load(pool, POSITION, tile.first + k))


@inline
def _probe(pool: Table32, tile: Tile, field: Table32, rules: Rules) -> Probe:
    drop, radius = ZERO, rules.particle.radius
    if rules.uniform:
        drop = (
            wide(load(field, PULL, 0))
            * flight(np.float64(field[RATE, 0]), rules.step, np.float64).bend
        )
    else:
        most = np.int32(0)  # Positive floats order as their bits do, and integers vectorise.
        for k in range(tile.size):
            pull = load(field, PULL, tile.offset + k)
            most = max(most, single(dot(pull, pull)).view(np.int32))
        radius += np.int32(most).view(single) ** 0.5 * rules.step**2 / 2
    return Probe(pool, tile.first, tile.size, rules.step, drop, radius, rules.step)


@inline
def _gather_flagged(
    pool: Table32,
    tile: Tile,
    field: Table32,
    rules: Rules,
    flags: Flags,
    chosen: Indices,
    batch: Batch,
) -> None:
    step, zero, rows = single(rules.step), single(0), batch.rows
    for lane in range(len(chosen)):
        i = unsigned(tile.first + chosen[lane])
        column = 0 if rules.uniform else tile.offset + chosen[lane]
        store(rows, BEFORE, lane, load(pool, POSITION, i))
        store(rows, BEFORE + 3, lane, load(pool, VELOCITY, i))
        store(rows, FIELD, lane, load(field, PULL, column))
        rows[FIELD + 3, lane] = field[RATE, unsigned(column)]
        rows[BEGIN, lane] = begin = max(step - pool[AGE, i], zero)
        overdue = pool[AGE, i] - pool[unsigned(rules.expiry_row), i]
        batch.flags[lane] = flags[unsigned(chosen[lane])] | _DIES * (overdue >= zero)
        prefetch(pool, particles.ID, i)  # For its event. These rows are cold.
        prefetch(pool, particles.COLOR, i)
        rows[UNTIL, lane] = max(step - max(overdue, zero), begin)


@inline
def _integrate_uniform(pool: Table32, tile: Tile, field: Table32, seconds: float) -> None:
    decay, reach, bend = flight(field[RATE, 0], single(seconds), np.float32)
    for axis in range(3):
        x, v = unsigned(POSITION + axis), unsigned(VELOCITY + axis)
        drop, gain = field[axis, 0] * bend, field[axis, 0] * reach
        for k in range(tile.size):
            i = unsigned(tile.first + k)
            speed = pool[v, i]
            pool[x, i] = clamped(pool[x, i] + (speed * reach + drop), FURTHEST)
            pool[v, i] = _flushed(speed * decay + gain)


@inline
def _integrate(pool: Table32, tile: Tile, field: Table32, offset: int, seconds: float) -> None:
    for k in range(tile.size):
        i, pull = tile.first + k, load(field, PULL, offset + k)
        decay, reach, bend = flight(field[RATE, unsigned(offset + k)], single(seconds), np.float32)
        velocity = load(pool, VELOCITY, i)
        position = load(pool, POSITION, i) + (velocity * reach + pull * bend)
        store(pool, POSITION, i, clamped_vec(position, FURTHEST))
        x, y, z = velocity * decay + pull * reach
        store(pool, VELOCITY, i, Vec(_flushed(x), _flushed(y), _flushed(z)))


@inline
def _flushed(speed: float) -> float:
    """Drag would wear a speed down to a denormal, on which some processors are very slow."""
    return clamped(speed, FASTEST) if abs(speed) > single(1e-20) else single(0)


@inline
def _hold(pool: Table32, tile: Tile, colliders: ColliderRows, rules: Rules) -> None:
    for i in range(tile.first, tile.first + tile.size):
        anchor = int(pool[rules.anchor_row, i])
        if anchor > 0:
            velocity = cast(colliders[anchor - 1].velocity, np.float32)
            store(pool, POSITION, i, load(pool, PREVIOUS, i) + velocity * rules.step)
            store(pool, VELOCITY, i, velocity)


@inline
def _resolve_rest(
    pool: Table32,
    tile: Tile,
    colliders: ColliderTable,
    rules: Rules,
    chosen: Indices,
    probe: Probe,
    batch: Batch,
    resolve_lane: int,
) -> None:
    """Run the resolver on the lanes that the fast path could not do."""
    rows, particle = batch.rows, rules.particle
    onward = Probe(rows[:], 0, len(chosen), rules.step, probe.drop, probe.radius, rules.step)
    flag_near(colliders, onward, batch.flags[:], 0, NEAR_OTHER)
    for lane in range(len(chosen)):
        i = tile.first + chosen[lane]
        if not rules.flies or (rules.anchor_row >= 0 and pool[rules.anchor_row, i] > 0):
            store(rows, AFTER, lane, load(pool, POSITION, i))
            store(rows, AFTER + 3, lane, load(pool, VELOCITY, i))
            rows[APPROACH, lane] = -1
        elif len(colliders.rows) and (batch.flags[lane] & NEAR_OTHER or not rows[DONE, lane]):
            row = batched.call_resolve_lane(
                resolve_lane, batch, lane, colliders, particle, rules.step
            )
            if row >= 0 and colliders.rows[row].response == protocol.STICK:
                pool[rules.anchor_row, i] = row + 1
            elif row >= 0:
                batch.flags[lane] |= _DIES


@inline
def _event_from_lane(
    event: Event, pool: Table32, i: int, rows: Table32, state: int, clock: int, lane: int
) -> None:
    position = clamped_vec(load(rows, state, lane), FURTHEST)
    velocity = clamped_vec(load(rows, state + 3, lane), FASTEST)
    write_event(event, pool, i, position, velocity, rows[clock, lane])
