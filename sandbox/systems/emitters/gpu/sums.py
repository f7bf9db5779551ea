"""What measures read of a pool on the GPU. Each waits, but only for a small array."""

from typing import Any

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.compute.gpu.buffers import GpuBuffers
from sandbox.compute.gpu.glsl.arguments import Single
from sandbox.compute.gpu.glsl.program import COUNT
from sandbox.compute.gpu.intrinsics import atomic_add
from sandbox.compute.particles import AGE, POSITION, VELOCITY, id_of
from sandbox.maths.vec import cross, dot, length, load, store
from sandbox.simulation.point_sums import (
    MASS,
    MOMENTUM,
    PLACE,
    SPEED,
    SQUARE,
    SUMS,
    TURNING,
    Binning,
    place_among_bins,
)

_LANES = 4096  # It is fixed, as no result may depend on the bound of a pool's count.


def sums_on_gpu(pool: GpuBuffers, mass: float) -> Array:
    """(SUMS,). Each lane adds up its share in float32, and the CPU adds the lanes."""
    lanes = pool.device.zeros((SUMS, _LANES), np.float32)
    for page in pool.pages():
        pool.device.run(_sum_lane, _LANES, page.table, page.alive, lanes)
    sums: Array = pool.device.read(lanes).sum(axis=1, dtype=float) * mass
    return sums


def counts_on_gpu(pool: GpuBuffers, mass: float, binning: Binning, bins: int) -> Array:
    """(bins,)."""
    counts, row = (
        pool.device.zeros(bins, np.int32),
        VELOCITY if binning.is_of_velocity else POSITION,
    )
    for page in pool.pages():
        pool.device.run(_count, page.alive, page.table, row, Single((mass, binning)), counts)
    return pool.device.read(counts)


def particle_on_gpu(pool: GpuBuffers, number: int) -> Array:
    """Its rows up to its age, or NaN if none has that id."""
    found = pool.device.upload(np.full(AGE + 1, np.nan, np.float32))
    for page in pool.pages():
        pool.device.run(_find, page.alive, page.table, np.uint32(number), found)
    return pool.device.read(found)


def _sum_lane(lane: int, table: Any, alive: Any, lanes: Any) -> None:
    count, speed, square = lanes[MASS, lane], lanes[SPEED, lane], lanes[SQUARE, lane]
    place, momentum = load(lanes, PLACE, lane), load(lanes, MOMENTUM, lane)
    turning = load(lanes, TURNING, lane)
    for i in range(lane, alive[COUNT], _LANES):
        x, v = load(table, POSITION, i), load(table, VELOCITY, i)
        count, speed, square = count + np.float32(1), speed + length(v), square + dot(v, v)
        place, momentum, turning = place + x, momentum + v, turning + cross(x, v)
    lanes[MASS, lane], lanes[SPEED, lane], lanes[SQUARE, lane] = count, speed, square
    store(lanes, PLACE, lane, place)
    store(lanes, MOMENTUM, lane, momentum)
    store(lanes, TURNING, lane, turning)


def _count(i: int, table: Any, row: int, given: tuple[float, Binning], counts: Any) -> None:
    place = place_among_bins(load(table, row, i), given[0], given[1])
    if 0.0 <= place < len(counts):
        atomic_add(counts, int(place), 1)


def _find(i: int, table: Any, number: Any, found: Any) -> None:
    if np.uint32(id_of(table, i)) == number:
        for row in range(AGE + 1):
            found[row] = table[row, i]
