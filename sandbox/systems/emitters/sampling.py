"""Evaluating the forces that vary from particle to particle."""

import numpy as np

from sandbox.compute.arrays import Array, Table32, single, unsigned
from sandbox.compute.jit import kernel, kernel_by_address, table_at
from sandbox.compute.particles import AGE, ID, POSITION, VELOCITY
from sandbox.compute.scheduler import scratch
from sandbox.compute.vectorize import use_widest_vectors
from sandbox.forces.force import PULL, Sample
from sandbox.forces.fused import NO_CALLS, ForceCalls, add_fused
from sandbox.forces.net_force import NetForce
from sandbox.forces.particle import Ids
from sandbox.maths.vec import load, store
from sandbox.systems.emitters.records import EmitterTable, Tiles

# Rows of a sample, after the field.
_POSITION, _AGE, _VELOCITY, _END = 4, 7, 8, 11


def field_on(
    emitters: Array,
    tiles: Array,
    forces: NetForce,
    velocity: Array | None,
    time: float,
    span: float,
    aged: float = 0.0,
) -> Array:
    """The (4, n) field on tiles, half-way through the `span` seconds from `time`.

    Sampling there makes the step the leapfrog method: second order, with stable orbits.
    `velocity`, (3, n), spares a copy if the tiles lie in one pool. Their ages are already `aged`
    seconds past `time`. The thread's next call reuses the memory.
    """
    size = int(tiles["size"].sum()) if velocity is None else velocity.shape[1]
    state = sample_space(size, has_velocity=velocity is None)
    flown: Array | float = span
    if forces.magnetic:  # The newborn fly for less: their age as the span ends.
        look_ahead(emitters, tiles, span, span - aged, NO_CALLS, state)
        flown = np.minimum(state[_AGE], span)
    look_ahead(emitters, tiles, span / 2, span / 2 - aged, NO_CALLS, state)
    velocity = state[_VELOCITY:] if velocity is None else velocity
    during, position = (time, time + span), state[_POSITION:_AGE]
    ids = _ids_in(emitters, tiles, size) if forces.reads_id else None
    sample = Sample(time + span / 2, during, position, velocity, state[_AGE], forces.matter, ids)
    field = forces.complete(state[:_POSITION], sample)
    if (magnetic := forces.deflect(field, sample, flown)) is not None:
        magnetic_part(size)[:] = magnetic
    return field


def magnetic_part(size: int) -> Array:
    """(3, n), m/s²: of this thread's last `field_on`, if it had one."""
    return scratch("magnetic part", (3, size), np.float32)


def _ids_in(emitters: Array, tiles: Array, size: int) -> Array:
    ids = scratch("ids", (size,), np.uint32)
    copy_ids(emitters, tiles, ids)
    return ids


@kernel
def copy_ids(emitters: EmitterTable, tiles: Tiles, ids: Ids) -> None:
    at = 0
    for tile in tiles:
        own = table_at(emitters[tile.emitter].pool.table, np.uint32)[ID][tile.first :]
        for k in range(tile.size):
            ids[unsigned(at + k)] = own[k]
        at += tile.size


def sample_space(size: int, has_velocity: bool) -> Array:
    """This thread's `state` for `look_ahead`."""
    return scratch("sample", (_END if has_velocity else _VELOCITY, size), np.float32)


@kernel
def look_ahead(
    emitters: EmitterTable,
    tiles: Tiles,
    seconds: float,
    ageing: float,
    forces: ForceCalls,
    state: Table32,
) -> None:
    """Fill in position and age some seconds ahead, and the field as far as `forces` go.

    With any of those, there is one tile.
    """
    use_widest_vectors()
    ahead, older, at = single(seconds), single(ageing), 0
    for tile in tiles:
        emitter, first, size = emitters[tile.emitter], tile.first, tile.size
        pool, pulled = table_at(emitter.pool.table, np.float32), emitter.acceleration_row
        for k in range(size):
            velocity = load(pool, VELOCITY, first + k)
            store(state, _POSITION, at + k, load(pool, POSITION, first + k) + velocity * ahead)
        for k in range(0 if emitter.deferred_step and len(forces) else size):
            state[_AGE, unsigned(at + k)] = max(pool[AGE, unsigned(first + k)] + older, single(0))
        for row in range(_POSITION):
            value = emitter.field[row, 0]
            for k in range(size):
                state[row, unsigned(at + k)] = value
        for k in range(size if pulled >= 0 else 0):
            store(state, PULL, at + k, load(state, PULL, at + k) + load(pool, pulled, first + k))
        for k in range(size if len(state) == _END else 0):
            store(state, _VELOCITY, at + k, load(pool, VELOCITY, first + k))
        at += size
    position = state[_POSITION:_AGE]
    velocities = state[_VELOCITY:] if len(state) == _END else position
    if len(forces):
        ids = table_at(emitters[tiles[0].emitter].pool.table, np.uint32)[ID][tiles[0].first :]
        add_fused(forces, state, position, velocities, state[_AGE][:at], ids)


call_look_ahead = kernel_by_address(look_ahead.function)
