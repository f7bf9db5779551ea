"""One V-cycle of multigrid, which roughly solves the pressure's Poisson equation.

Each level merges cells in pairs along the axes on which they are shortest, and averages the weights
of their faces, so obstacles are felt on all levels. The smoother is two steps of Jacobi's method
with Chebyshev's factors. The cycle is symmetric, as conjugate gradients require.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from sandbox.compute.jit import inline
from sandbox.geometry.staggered import Grid, column_of, stride_of
from sandbox.maths.stencils import at, at_every_other, at_halves, each, put
from sandbox.maths.vec import Vec
from sandbox.systems.gases.layout import (
    GUESS,
    INVERSE_DIAGONAL,
    LEVEL_ROWS,
    RIGHT_SIDE,
    SPARE,
    WEIGHT,
    Level,
    is_inside,
    unit_along,
)
from sandbox.systems.gases.passes.calls import ALIGNMENT, Call, Cell, Processor, rows_of, summed
from sandbox.systems.gases.passes.cpu import grid_pass

# The reciprocals of Chebyshev's roots for eigenvalues from 1/3 to 2.
_FIRST_FACTOR, _SECOND_FACTOR = 1.732, 0.5695


def levels_of(grid: Grid, stiffness: Vec, processor: Processor) -> list[Level]:
    levels = [Level(grid, processor.zeros(LEVEL_ROWS, grid.columns), stiffness)]
    while max(grid.shape) > 2:
        can_merge = np.array(stiffness) * (np.array(grid.shape) > 1)
        merge = 1 + (can_merge > can_merge.max() / 2.5)
        nx, ny, nz = (-(-np.array(grid.shape) // merge)).tolist()
        grid, stiffness = (
            Grid.of(nx, ny, nz, not grid.z_stride),
            Vec.of(np.divide(stiffness, merge**2)),
        )
        levels.append(Level(grid, processor.zeros(LEVEL_ROWS, grid.columns), stiffness))
    return levels


def coarsening(levels: Sequence[Level]) -> Iterator[Call]:
    """Bring all levels up to date with the weights of the finest."""
    for fine, coarse in pairwise(levels):
        yield Call(coarsen_weights, rows_of(coarse.grid), (fine, coarse))
    for level in levels:
        yield Call(invert_diagonal, rows_of(level.grid), (level,))


def v_cycle(levels: Sequence[Level], total: int = ALIGNMENT) -> Iterator[Call]:
    """From `set_right_side` to `GUESS`. The dot product of the two goes to `total`."""
    level, *coarser = levels
    rows = rows_of(level.grid)
    yield Call(smooth, rows, (level, SPARE, GUESS, _SECOND_FACTOR))
    if coarser:
        yield Call(find_residual, rows, (level,))
        yield Call(restrict, rows_of(coarser[0].grid), (level, coarser[0]))
        yield from v_cycle(coarser, -1)
        yield Call(prolong, rows, (level, coarser[0]))
    yield Call(smooth, rows, (level, GUESS, SPARE, _SECOND_FACTOR))
    yield Call(smooth, rows, (level, SPARE, GUESS, _FIRST_FACTOR), total)


@inline
def set_right_side(level: Level, i: int, value: Any) -> Any:
    """It takes the first smoothing step too, which starts from 0. Returns 0 for a ghost."""
    inverse = at(level.table, INVERSE_DIAGONAL, i)
    inside = value * (inverse > 0.0)
    put(level.table, RIGHT_SIDE, i, inside)
    put(level.table, SPARE, i, inside * inverse * _FIRST_FACTOR)
    return inside


@inline
def outflow(level: Level, table: Any, row: int, i: int) -> Any:
    """What a pressure drives out of a cell: minus its weighted Laplacian."""
    own, stiffness = at(table, row, i), level.stiffness
    total = _along(level, 0, table, row, i, own) * stiffness.x
    total += _along(level, 1, table, row, i, own) * stiffness.y
    if level.grid.z_stride:
        total += _along(level, 2, table, row, i, own) * stiffness.z
    return total


@inline
def _along(level: Level, axis: int, table: Any, row: int, i: int, own: Any) -> Any:
    stride, weights = stride_of(level.grid, axis), level.table
    low = at(weights, WEIGHT + axis, i) * (own - at(table, row, i - stride))
    return low + at(weights, WEIGHT + axis, i + stride) * (own - at(table, row, i + stride))


@grid_pass(summed)
def smooth(cell: Cell, level: Level, source: int, target: int, factor: float) -> Any:
    table, i = level.table, cell.i
    residual = at(table, RIGHT_SIDE, i) - outflow(level, table, source, i)
    value = at(table, source, i) + residual * at(table, INVERSE_DIAGONAL, i) * factor
    put(table, target, i, value)
    return value * at(table, RIGHT_SIDE, i)


@grid_pass()
def find_residual(cell: Cell, level: Level) -> None:
    table, i = level.table, cell.i
    residual = at(table, RIGHT_SIDE, i) - outflow(level, table, GUESS, i)
    put(table, SPARE, i, residual * (at(table, INVERSE_DIAGONAL, i) > 0.0))


@inline
def _merged(fine: Level, coarse: Level) -> tuple[int, int, int]:
    """How many fine cells, 1 or 2, make a coarse one along each axis."""
    a, b = fine.grid, coarse.grid
    return 1 + int(a.nx > b.nx), 1 + int(a.ny > b.ny), 1 + int(a.nz > b.nz)


@inline
def _mean(fine: Level, row: int, i: int, x_merge: int, counts: tuple[int, int, int]) -> Any:
    """Of a block of fine cells from column `i`."""
    total, grid = each(0.0), fine.grid
    for z in range(counts[2]):
        for y in range(counts[1]):
            for x in range(counts[0]):
                j = i + x + y * grid.y_stride + z * grid.z_stride
                total += (
                    at_every_other(fine.table, row, j) if x_merge > 1 else at(fine.table, row, j)
                )
    return total * each(1.0 / np.float32(counts[0] * counts[1] * counts[2]))


@grid_pass()
def restrict(cell: Cell, fine: Level, coarse: Level) -> None:
    x, y, z = _merged(fine, coarse)
    first = column_of(fine.grid, x * cell.x, y * cell.y, z * cell.z)
    set_right_side(coarse, cell.i, _mean(fine, SPARE, first, x, (x, y, z)))


@grid_pass()
def prolong(cell: Cell, fine: Level, coarse: Level) -> None:
    x, y, z = _merged(fine, coarse)
    j = column_of(coarse.grid, cell.x >> (x - 1), cell.y >> (y - 1), cell.z >> (z - 1))
    change = at_halves(coarse.table, GUESS, j) if x > 1 else at(coarse.table, GUESS, j)
    change *= at(fine.table, INVERSE_DIAGONAL, cell.i) > 0.0
    put(fine.table, GUESS, cell.i, at(fine.table, GUESS, cell.i) + change)


@grid_pass()
def coarsen_weights(cell: Cell, fine: Level, coarse: Level) -> None:
    grid, (x, y, z) = fine.grid, _merged(fine, coarse)
    first = column_of(grid, x * cell.x, y * cell.y, z * cell.z)
    for axis in range(3):
        face = 1 if axis == 0 else x, 1 if axis == 1 else y, 1 if axis == 2 else z
        below = cell.place - unit_along(axis)
        is_used = max(is_inside(coarse.grid, cell.place), is_inside(coarse.grid, below))
        weight = _mean(fine, WEIGHT + axis, first, x, face)
        # The far side of an odd number of cells lies within the last coarse one.
        count = grid.nx if axis == 0 else grid.ny if axis == 1 else grid.nz
        merge = x if axis == 0 else y if axis == 1 else z
        is_past = each(cell.place[axis] * np.float32(merge) > np.float32(count))
        side = _mean(fine, WEIGHT + axis, first - stride_of(grid, axis), x, face)
        put(coarse.table, WEIGHT + axis, cell.i, (weight + (side - weight) * is_past) * is_used)


@grid_pass()
def invert_diagonal(cell: Cell, level: Level) -> None:
    table, diagonal = level.table, each(1e-20)
    for axis in range(3):
        high = at(table, WEIGHT + axis, cell.i + stride_of(level.grid, axis))
        diagonal += (at(table, WEIGHT + axis, cell.i) + high) * level.stiffness[axis]
    put(table, INVERSE_DIAGONAL, cell.i, is_inside(level.grid, cell.place) / diagonal)
