"""Evaluating the forces that vary from particle to particle."""

import numpy as np

from sandbox.compute.arrays import Array, Table32, single, unsigned
from sandbox.compute.jit import kernel, table_at
from sandbox.compute.particles import AGE, POSITION, VELOCITY
from sandbox.compute.scheduler import scratch
from sandbox.forces.force import Sample
from sandbox.forces.net_force import NetForce
from sandbox.maths.vec import load, store
from sandbox.systems.emitters.records import EmitterTable, Tiles

# Rows of a sample, after the position.
_AGE, _FIELD, _VELOCITY, _END = 3, 4, 8, 11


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
    state = scratch("sample", (_END if velocity is None else _VELOCITY, size), np.float32)
    look_ahead(emitters, tiles, span / 2, span / 2 - aged, state)
    velocity = state[_VELOCITY:] if velocity is None else velocity
    during = time, time + span
    sample = Sample(time + span / 2, during, state[:_AGE], velocity, state[_AGE], forces.matter)
    return forces.complete(state[_FIELD:_VELOCITY], sample)


@kernel
def look_ahead(
    emitters: EmitterTable, tiles: Tiles, seconds: float, ageing: float, state: Table32
) -> None:
    """Fill in position and age some seconds ahead, and the field that is known so far."""
    ahead, older = single(seconds), single(ageing)
    for tile in tiles:
        emitter, first, at = emitters[tile.emitter], tile.first, tile.offset - tiles[0].offset
        pool, size, pulled = (
            table_at(emitter.pool.table, np.float32),
            tile.size,
            emitter.acceleration_row,
        )
        for row in range(4):
            value = emitter.field[row, 0]
            for k in range(size):
                state[_FIELD + row, unsigned(at + k)] = value
        for k in range(size):
            velocity = load(pool, VELOCITY, first + k)
            store(state, 0, at + k, load(pool, POSITION, first + k) + velocity * ahead)
            state[_AGE, unsigned(at + k)] = max(pool[AGE, unsigned(first + k)] + older, single(0))
        for k in range(size if pulled >= 0 else 0):
            store(
                state, _FIELD, at + k, load(state, _FIELD, at + k) + load(pool, pulled, first + k)
            )
        for k in range(size if len(state) == _END else 0):
            store(state, _VELOCITY, at + k, load(pool, VELOCITY, first + k))
