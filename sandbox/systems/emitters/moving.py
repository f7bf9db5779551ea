"""The kernel that steps emitted particles.

Tile by tile, while it is in cache: varying forces are evaluated, and most particles fly freely
(`flying.py`). The few that are flagged there are set aside in a batch. The batch is then flown
properly, by the fast path where that is enough and else by the resolver.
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
    PUSH,
    UNTIL,
    Batch,
    Batches,
)
from sandbox.colliders.broad_phase import ColliderTable, flag_near
from sandbox.colliders.floors import NEAR_OTHER, TIMED
from sandbox.colliders.protocol import ColliderRows, Probe
from sandbox.colliders.resolver import Moment, Particle, stuck_until
from sandbox.compute import particles
from sandbox.compute.arrays import Flags, Indices, Table32, Table64, aligned_empty, single, unsigned
from sandbox.compute.atomics import fetch_add
from sandbox.compute.jit import inline, kernel, prefetch, table_at
from sandbox.compute.particles import AGE, CONTACT, POSITION, PREVIOUS, VELOCITY
from sandbox.compute.scheduler import BLOCK, TILE, per_thread
from sandbox.forces.force import PULL, RATE
from sandbox.forces.fused import ForceCalls
from sandbox.maths.bounds import FASTEST, FURTHEST, clamped_vec
from sandbox.maths.vec import ZERO, cross, load, put, store, wide
from sandbox.simulation.events import EVENT, Event, EventArray
from sandbox.systems.emitters.ageing import timeless_rows
from sandbox.systems.emitters.flying import Tile, call_fly
from sandbox.systems.emitters.records import EmitterData, EmitterTable, Tiles
from sandbox.systems.emitters.sampling import call_look_ahead
from sandbox.systems.emitters.sites import normal_of, write_event

_DIES = 32  # A bit of a lane's flags.
_MANY_FLAGGED = TILE // 16  # From this many in a tile, it pays to look for those on a floor.
RUN = 8  # Tiles that a thread claims at once.


class Step(NamedTuple):
    """What holds for all the tiles of a call."""

    length: float  # s
    uniform: bool  # Each emitter's own field holds for all its particles.
    keeps_previous: bool
    # Addresses. Compiled apart, these take a fraction of the time to compile.
    look_ahead: int  # 0 if the field is uniform, or has been evaluated already.
    fly: int
    resolve_lane: int
    resolve_batch: int
    rest_on_floors: int


class Workspace(NamedTuple):
    """A thread's memory. The last four arrays are what a call finds."""

    batch: Batches
    timeless: Table32
    flags: Flags
    flagged: Indices
    stepped: Indices  # The numbers of its tiles. The others are in this order.
    dead: Indices  # Ascending within each tile.
    deaths: EventArray
    hits: EventArray


class Rules(NamedTuple):
    """One emitter's values, where the compiler can see that they do not change."""

    step: float  # s
    particle: Particle
    anchor_row: int
    uniform: bool
    flies: bool


@per_thread
def workspace() -> Workspace:
    batch = aligned_empty(1, batched.BATCH)
    batch[:] = 0
    indices, events = np.empty((2, BLOCK), np.int64), np.empty((2, BLOCK), EVENT)
    return Workspace(batch, timeless_rows(), *protocol.flag_space(), *indices, *events)


@kernel
def move_tiles(
    emitters: EmitterTable,
    tiles: Tiles,
    claimed: Indices,
    varying: Table32,
    forces: ForceCalls,
    colliders: ColliderTable,
    impulses: Table64,
    step: Step,
    space: Workspace,
) -> tuple[int, int, int]:
    """Claim runs of tiles and step them, until none is left or the workspace may be full.

    `claimed`, (1,), counts the tiles that any thread has claimed. `varying` is the field on all
    the tiles, or room for one tile's sample if `forces` are to be evaluated here. `impulses` gets
    those on the colliders, a row for each run, so that their sum does not depend on the threads.
    Returns how many tiles were stepped, how many particles died, and how many hit something.
    """
    batch, stepped, died, hit = space.batch[0], 0, 0, 0
    while max(stepped, died, hit) + RUN * TILE <= BLOCK:
        begin = fetch_add(claimed, 0, RUN)
        if begin >= len(tiles):
            break
        for number in range(begin, min(begin + RUN, len(tiles))):
            data, emitter = tiles[number], emitters[tiles[number].emitter]
            pool, offset = table_at(emitter.pool.table, np.float32), data.offset - tiles[0].offset
            if step.look_ahead:
                own, half, offset = tiles[number : number + 1], step.length / 2, 0
                call_look_ahead(step.look_ahead, emitters, own, half, half, forces, varying)
            field = emitter.field[:] if step.uniform else varying
            ages, expiries = pool[AGE][data.first :], pool[emitter.expiry_row][data.first :]
            if emitter.deferred_step:
                ages, expiries = space.timeless[0], space.timeless[1]
                if data.first == 0:
                    emitter.steps_owed += 1
            tile = Tile(pool, data.first, data.size, field, offset, ages, expiries)
            size = _move_tile(emitter, tile, colliders, step, space)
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
                    if emitter.pose_row >= 0:
                        store(pool, emitter.pose_row + CONTACT, i, load(rows, NORMAL, lane))
                if batch.flags[lane] & _DIES:
                    _event_from_lane(space.deaths[died], pool, i, rows, AFTER, UNTIL, lane)
                    put(space.deaths[died].normal, normal_of(pool, emitter.normal_row, i))
                    space.dead[died] = i
                    died += 1
            data.deaths, data.hits = data.deaths + died, data.hits + hit
            space.stepped[stepped] = number
            stepped += 1
        for row in range(len(colliders.rows)):
            taken = colliders.rows[row].impulse
            for k in range(6):
                impulses[begin // RUN, 6 * row + k], taken[k // 3, k % 3] = (
                    taken[k // 3, k % 3],
                    0.0,
                )
    return stepped, died, hit


@inline
def _move_tile(
    emitter: EmitterData, tile: Tile, colliders: ColliderTable, step: Step, space: Workspace
) -> int:
    """Returns how many were flagged. Their outcome is in the batch, and not yet in the pool."""
    pool, batch, flags, flagged = tile.pool, space.batch[0], space.flags, space.flagged
    rules = Rules(
        step.length,
        Particle(emitter.radius, emitter.bounciness, emitter.mass),
        emitter.anchor_row if emitter.flies else -1,
        step.uniform,
        emitter.flies,
    )
    if step.keeps_previous or emitter.keeps_previous:
        for k in range(tile.size):
            store(pool, PREVIOUS, tile.first + k, load(pool, POSITION, tile.first + k))
    probe = call_fly(step.fly, emitter, tile, colliders, rules.step, flags)
    if rules.anchor_row >= 0:
        for k in range(tile.size):
            flags[k] &= TIMED if pool[rules.anchor_row, unsigned(tile.first + k)] else 255
    size = protocol.list_flagged(flags, tile.size, flagged)
    if rules.uniform and size >= _MANY_FLAGGED and len(colliders.rows) > colliders.gridded:
        pull, rate = wide(load(tile.field, PULL, 0)), np.float64(tile.field[RATE, 0])
        mass, spare = emitter.mass, batch.rows[:]
        floors.call_rest_on_floors(
            step.rest_on_floors, colliders, probe, pull, rate, mass, flags, spare
        )
        size = protocol.list_flagged(flags, tile.size, flagged)

    _gather_flagged(tile, rules, flags, flagged[:size], batch)
    if rules.anchor_row >= 0:
        _hold(tile, colliders.rows, rules)
    if size:
        direct = colliders.rows[colliders.gridded :]
        batched.call_resolve_batch(
            step.resolve_batch, batch, size, direct, rules.particle, rules.step
        )
        _resolve_rest(tile, colliders, rules, flagged[:size], probe, batch, step.resolve_lane)
    return size


@inline
def _gather_flagged(tile: Tile, rules: Rules, flags: Flags, chosen: Indices, batch: Batch) -> None:
    pool, field, rows, step, zero = tile.pool, tile.field, batch.rows, single(rules.step), single(0)
    for lane in range(len(chosen)):
        i, k = unsigned(tile.first + chosen[lane]), unsigned(chosen[lane])
        column = 0 if rules.uniform else tile.offset + chosen[lane]
        store(rows, BEFORE, lane, load(pool, POSITION, i))
        store(rows, BEFORE + 3, lane, load(pool, VELOCITY, i))
        store(rows, FIELD, lane, load(field, PULL, column))
        rows[FIELD + 3, lane] = field[RATE, unsigned(column)]
        rows[BEGIN, lane] = begin = max(step - tile.ages[k], zero)
        overdue = tile.ages[k] - tile.expiries[k]
        batch.flags[lane] = flags[k] | _DIES * (overdue >= zero)
        prefetch(pool, particles.ID, i)  # For its event. These rows are cold.
        prefetch(pool, particles.COLOR, i)
        rows[UNTIL, lane] = max(step - max(overdue, zero), begin)


@inline
def _hold(tile: Tile, colliders: ColliderRows, rules: Rules) -> None:
    pool = tile.pool
    for i in range(tile.first, tile.first + tile.size):
        anchor = int(pool[rules.anchor_row, i])
        if anchor > 0:
            start = Moment(wide(load(pool, PREVIOUS, i)), ZERO, 0.0)
            end = stuck_until(colliders[anchor - 1], start, rules.step)
            store(pool, POSITION, i, clamped_vec(end.position, FURTHEST))
            column = 0 if rules.uniform else tile.offset + i - tile.first
            pull = wide(load(tile.field, PULL, column)) - end.velocity * tile.field[RATE, column]
            before = protocol.velocity_at(colliders[anchor - 1], start.position, 0.0)
            change = pull * rules.step - (end.velocity - before)
            protocol.add_impulse(
                colliders[anchor - 1], change * rules.particle.mass, end.position, rules.step
            )
            store(pool, VELOCITY, i, clamped_vec(end.velocity, FASTEST))


@inline
def _resolve_rest(
    tile: Tile,
    colliders: ColliderTable,
    rules: Rules,
    chosen: Indices,
    probe: Probe,
    batch: Batch,
    resolve_lane: int,
) -> None:
    """Run the resolver on the lanes that the fast path could not do."""
    pool, rows, particle = tile.pool, batch.rows, rules.particle
    onward = Probe(rows[:], 0, len(chosen), rules.step, probe.drop, probe.radius, rules.step)
    flag_near(colliders, onward, batch.flags[:], 0, NEAR_OTHER)
    linear, angular = ZERO, ZERO  # Of the fast path's pushes, about the world's origin.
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
        else:
            push = wide(load(rows, PUSH, lane))
            linear, angular = linear + push, angular + cross(wide(load(rows, IMPACT, lane)), push)
    for collider in colliders.rows[colliders.gridded :]:
        if collider.is_container:
            angular -= cross(wide(collider.origin), linear)
            protocol.add_load(collider, linear * particle.mass, angular * particle.mass)


@inline
def _event_from_lane(
    event: Event, pool: Table32, i: int, rows: Table32, state: int, clock: int, lane: int
) -> None:
    position = clamped_vec(load(rows, state, lane), FURTHEST)
    velocity = clamped_vec(load(rows, state + 3, lane), FASTEST)
    write_event(event, pool, i, position, velocity, rows[clock, lane])
