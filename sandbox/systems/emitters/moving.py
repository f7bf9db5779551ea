"""The step of one block of particles.

Tile by tile, while it is in cache: vector passes flag the few for whom a free flight is wrong
(newborn, dying, near a collider), those are set aside in a batch, and everyone flies. The batch is
then flown properly, by `hurry` where that is enough and else by the resolver, and put back.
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
from sandbox.colliders.floors import NEAR_CONTAINER, NEAR_OTHER, TIMED
from sandbox.colliders.protocol import ColliderTable, Probe
from sandbox.colliders.resolver import Ball
from sandbox.compute import particles
from sandbox.compute.arrays import Array, Flags, Indices, Table32, single, unsigned
from sandbox.compute.jit import inline, kernel, prefetch
from sandbox.compute.particles import AGE, POSITION, PREVIOUS, VELOCITY
from sandbox.compute.scheduler import BLOCK, TILE, per_thread
from sandbox.forces.force import PULL, RATE
from sandbox.maths.bounds import FASTEST, FURTHEST, clamped, clamped_vec
from sandbox.maths.flight import flight
from sandbox.maths.vec import ZERO, Vec, cast, dot, load, put, store, wide
from sandbox.systems.emitters import layout
from sandbox.systems.emitters.layout import Event, EventArray

_DIES = 32  # A bit of a lane's flags.
_CROWD = TILE // 16  # With this many flagged in a tile, it pays to look for those on a floor.


class Rules(NamedTuple):
    step: float  # s
    radius: float  # m
    bounciness: float
    expiry_row: int  # The age at which a particle dies.
    anchor_row: int  # 1 + the obstacle that it is stuck to, or 0.
    normal_row: int
    uniform: bool  # The field has one column for all.
    rooted: bool  # Particles age, but stay where they are.
    remember: bool  # Keep the position before the step.
    # Addresses of callbacks. Compiled apart, they cost a fraction of the time.
    resolve_lane: int
    resolve_batch: int
    rest_on_floors: int


class Tile(NamedTuple):
    first: int  # In the pool.
    offset: int  # In the block.
    size: int


@per_thread
def workspace() -> tuple[Array, ...]:
    """The last six arguments of `move_block`."""
    events = np.empty((2, BLOCK), layout.EVENT)
    return np.zeros(1, batched.BATCH), *protocol.flag_space(), np.empty(BLOCK, np.int64), *events


@kernel
def move_block(
    pool: Table32,
    first: int,
    count: int,
    field: Table32,
    colliders: ColliderTable,
    rules: Rules,
    spare: Batches,
    flags: Flags,
    flagged: Indices,
    dead: Indices,
    deaths: EventArray,
    hits: EventArray,
) -> tuple[int, int, int]:
    """Step up to `count` particles, stopping early if the events fill their arrays.

    Returns how many were stepped, how many died, and how many hit something.
    """
    batch, ball, died, hit = spare[0], Ball(rules.radius, rules.bounciness), 0, 0
    rows = batch.rows[:]
    pull, rate = wide(load(field, PULL, 0)), np.float64(field[RATE, 0])
    for offset in range(0, count, TILE):
        if max(died, hit) + TILE > len(dead):
            return offset, died, hit
        tile = Tile(first + offset, offset, min(TILE, count - offset))
        _age(pool, tile, rules, flags)
        probe = _probe(pool, tile, field, rules)
        for collider in colliders:
            bit = NEAR_CONTAINER if collider.is_container else NEAR_OTHER
            protocol.call_flag(collider.flag, collider, probe, flags, bit)
        if rules.anchor_row >= 0:
            for k in range(tile.size):
                flags[k] &= TIMED if pool[rules.anchor_row, unsigned(tile.first + k)] else 255
        size = protocol.list_flagged(flags, tile.size, flagged)
        crowded = rules.uniform and size >= _CROWD and len(colliders) > 0
        if crowded:
            floors.call_rest_on_floors(
                rules.rest_on_floors, colliders, probe, pull, rate, flags, rows
            )
            size = protocol.list_flagged(flags, tile.size, flagged)

        _set_aside(pool, tile, field, rules, flags, flagged[:size], batch)
        if rules.uniform and not crowded:
            _fly_alike(pool, tile, field, 0.0 if rules.rooted else rules.step)
        else:
            _fly(pool, tile, rows if crowded else field, 0 if crowded else offset, rules.step)
        if rules.anchor_row >= 0:
            _hold(pool, tile, colliders, rules)

        batched.call_resolve_batch(rules.resolve_batch, batch, size, colliders, ball, rules.step)
        _finish_undone(pool, tile, colliders, rules, flagged[:size], probe, batch)
        for lane in range(size):
            i = tile.first + flagged[lane]
            store(pool, POSITION, i, clamped_vec(load(rows, AFTER, lane), FURTHEST))
            store(pool, VELOCITY, i, clamped_vec(load(rows, AFTER + 3, lane), FASTEST))
            if rows[APPROACH, lane] >= 0:
                _record(hits[hit], pool, i, rows, IMPACT, IMPACT_CLOCK, lane)
                put(hits[hit].normal, load(rows, NORMAL, lane))
                hits[hit].speed = rows[APPROACH, lane]
                hit += 1
            if batch.flags[lane] & _DIES:
                _record(deaths[died], pool, i, rows, AFTER, UNTIL, lane)
                put(deaths[died].normal, layout.normal_of(pool, rules.normal_row, i))
                dead[died] = i
                died += 1
    return count, died, hit


@inline
def _age(pool: Table32, tile: Tile, rules: Rules, flags: Flags) -> None:
    step, expiry = single(rules.step), unsigned(rules.expiry_row)
    for k in range(tile.size):
        i = unsigned(tile.first + k)
        age = pool[AGE, i]
        flags[k] = TIMED * ((age < single(0)) | (age + step >= pool[expiry, i]))
        pool[AGE, i] = age + step
    if rules.remember:
        for k in range(tile.size):
            store(pool, PREVIOUS, tile.first + k, load(pool, POSITION, tile.first + k))


@inline
def _probe(pool: Table32, tile: Tile, field: Table32, rules: Rules) -> Probe:
    drop, radius = ZERO, rules.radius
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
def _set_aside(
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
def _fly_alike(pool: Table32, tile: Tile, field: Table32, seconds: float) -> None:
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
def _fly(pool: Table32, tile: Tile, field: Table32, offset: int, seconds: float) -> None:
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
def _hold(pool: Table32, tile: Tile, colliders: ColliderTable, rules: Rules) -> None:
    for i in range(tile.first, tile.first + tile.size):
        anchor = int(pool[rules.anchor_row, i])
        if anchor > 0:
            velocity = cast(colliders[anchor - 1].velocity, np.float32)
            store(pool, POSITION, i, load(pool, PREVIOUS, i) + velocity * rules.step)
            store(pool, VELOCITY, i, velocity)


@inline
def _finish_undone(
    pool: Table32,
    tile: Tile,
    colliders: ColliderTable,
    rules: Rules,
    chosen: Indices,
    probe: Probe,
    batch: Batch,
) -> None:
    """Redo in the batch whatever `hurry` could not do."""
    rows = batch.rows
    onward = Probe(rows[:], 0, len(chosen), rules.step, probe.drop, probe.radius, rules.step)
    for collider in colliders:
        if not collider.is_container:
            protocol.call_flag(collider.flag, collider, onward, batch.flags[:], NEAR_OTHER)
    for lane in range(len(chosen)):
        i = tile.first + chosen[lane]
        if rules.rooted or (rules.anchor_row >= 0 and pool[rules.anchor_row, i] > 0):
            store(rows, AFTER, lane, load(pool, POSITION, i))
            store(rows, AFTER + 3, lane, load(pool, VELOCITY, i))
            rows[APPROACH, lane] = -1
        elif len(colliders) and (batch.flags[lane] & NEAR_OTHER or not rows[DONE, lane]):
            row = batched.call_resolve_lane(
                rules.resolve_lane,
                batch,
                lane,
                colliders,
                Ball(rules.radius, rules.bounciness),
                rules.step,
            )
            if row >= 0 and colliders[row].response == protocol.STICK:
                pool[rules.anchor_row, i] = row + 1
            elif row >= 0:
                batch.flags[lane] |= _DIES


@inline
def _record(
    event: Event, pool: Table32, i: int, rows: Table32, state: int, clock: int, lane: int
) -> None:
    position = clamped_vec(load(rows, state, lane), FURTHEST)
    velocity = clamped_vec(load(rows, state + 3, lane), FASTEST)
    layout.record(event, pool, i, position, velocity, rows[clock, lane])
