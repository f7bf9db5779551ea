"""Sums and histograms over many point masses, each in one pass."""

from typing import Any, NamedTuple

import numpy as np

from sandbox.compute.arrays import Array, Indices, Row64, Table
from sandbox.compute.jit import inline, kernel
from sandbox.compute.scheduler import Scheduler
from sandbox.maths.vec import Vec, cross, dot, length, load, put, wide

# The rows of the sums of m, m x, m v, m |v|, m v² and m x × v.
MASS, PLACE, MOMENTUM, SPEED, SQUARE, TURNING, SUMS = 0, 1, 4, 7, 8, 9, 12
LENGTH, HALF_SQUARE = 3, 4  # What is taken of a vector, besides its axes 0 to 2.


class Points(NamedTuple):
    """The first `size` columns of two contiguous tables of one precision."""

    position: Array  # In rows 0 to 2, m.
    velocity: Array  # m/s
    velocity_row: int
    size: int
    mass: Array  # (size,), or (1,) for all, kg


class Binning(NamedTuple):
    """Which number of each point is counted, and in which bins."""

    is_of_velocity: bool
    origin: Vec  # It is subtracted first.
    taken: int
    low: float
    per_unit: float  # bins


def sums_of(points: Points, scheduler: Scheduler) -> Array:
    """(SUMS,). Blocks are added in order, so no bit depends on the threads."""

    def work(first: int, size: int) -> Array:
        sum_points(*points[:3], points.mass, first, size, sums := np.empty(SUMS))
        return sums

    first, *rest = scheduler.map(work, points.size) or [np.zeros(SUMS)]
    return sum(rest, first)


def counts_of(points: Points, binning: Binning, bins: int, scheduler: Scheduler) -> Array:
    """(bins,)."""
    table, row = points[1:3] if binning.is_of_velocity else (points.position, 0)

    def work(first: int, size: int) -> Array:
        count_points(
            table, row, points.mass, first, size, binning, counts := np.zeros(bins, np.int64)
        )
        return counts

    first, *rest = scheduler.map(work, points.size) or [np.zeros(bins, np.int64)]
    return sum(rest, first)


@inline
def place_among_bins(vector: Vec, mass: float, binning: Any) -> float:
    """Its whole part is the bin, if there is one."""
    offset = vector - binning.origin
    value = offset.x
    if binning.taken == 1:
        value = offset.y
    elif binning.taken == 2:
        value = offset.z
    elif binning.taken == LENGTH:
        value = length(offset)
    elif binning.taken == HALF_SQUARE:
        value = 0.5 * mass * dot(offset, offset)
    place: float = (value - binning.low) * binning.per_unit
    return place


@kernel
def sum_points(
    position: Table, velocity: Table, row: int, mass: Row64, first: int, size: int, sums: Row64
) -> None:
    total = speed = square = 0.0
    place = momentum = turning = Vec(0.0, 0.0, 0.0)
    for i in range(first, first + size):
        m, x, v = (
            mass[min(i, len(mass) - 1)],
            wide(load(position, 0, i)),
            wide(load(velocity, row, i)),
        )
        total, speed, square = total + m, speed + m * length(v), square + m * dot(v, v)
        place, momentum, turning = place + x * m, momentum + v * m, turning + cross(x, v) * m
    sums[MASS], sums[SPEED], sums[SQUARE] = total, speed, square
    put(sums[PLACE:], place)
    put(sums[MOMENTUM:], momentum)
    put(sums[TURNING:], turning)


@kernel
def count_points(
    table: Table, row: int, mass: Row64, first: int, size: int, binning: Binning, counts: Indices
) -> None:
    for i in range(first, first + size):
        place = place_among_bins(wide(load(table, row, i)), mass[min(i, len(mass) - 1)], binning)
        if 0.0 <= place < len(counts):
            counts[int(place)] += 1


KERNELS = sum_points, count_points
