"""The pressure projection, by conjugate gradients with multigrid as the preconditioner.

The last step's pressure has been applied already, so only the change in it is solved for.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from sandbox.compute.arrays import Row32
from sandbox.geometry.staggered import stride_of
from sandbox.maths.stencils import at, clamp, each, magnitude, put
from sandbox.maths.vec import Vec
from sandbox.systems.gases.layout import (
    GAS,
    GUESS,
    INVERSE_DIAGONAL,
    PRESSURE,
    RIGHT_SIDE,
    VELOCITY,
    WEIGHT,
    Level,
    Tables,
    is_free,
)
from sandbox.systems.gases.multigrid import outflow, set_right_side, v_cycle
from sandbox.systems.gases.passes.calls import (
    ALIGNMENT,
    CURVATURE,
    RESIDUAL,
    Call,
    Cell,
    largest,
    rows_of,
    summed,
)
from sandbox.systems.gases.passes.cpu import grid_pass

# Rows of `work`.
_CHANGE, _DIRECTION, _PRODUCT = range(3)
EXPANSION = 9  # 1/s: the divergence that burning asks for

FASTEST = 1e5  # m/s
_HIGHEST = 1e10  # Of the pressure.
_SLOWEST = 1e-10  # m/s. Less would end as subnormal numbers, which are slow.


def iteration(this: Tables, levels: Sequence[Level], totals: Any) -> Iterator[Call]:
    rows, given = rows_of(this.grid), (this, levels[0], totals)
    yield from v_cycle(levels)
    yield Call(turn, rows, given)
    yield Call(multiply, rows, given[:2], CURVATURE)
    yield Call(descend, rows, given, RESIDUAL)


@grid_pass(largest)
def find_top_speed(cell: Cell, this: Tables, wind: Vec) -> Any:
    """Along any one axis."""
    top = each(0.0)
    for axis in range(3):
        speed = magnitude(at(this.state, VELOCITY + axis, cell.i) + wind[axis])
        top = max(top, speed * is_free(this, axis, cell.i))
    return top


@grid_pass(largest)
def find_divergence(cell: Cell, this: Tables, level: Level, gradient: Vec, side: float) -> Any:
    """`side` is the cell's shortest, in metres, and `gradient` is that over each."""
    i, state = cell.i, this.state
    shortfall = at(this.work, EXPANSION, i) * side
    for axis in range(3):
        high = at(state, VELOCITY + axis, i + stride_of(this.grid, axis))
        shortfall -= (high - at(state, VELOCITY + axis, i)) * gradient[axis]
    put(this.work, _CHANGE, i, 0.0)
    put(this.work, _DIRECTION, i, 0.0)
    return magnitude(set_right_side(level, i, shortfall * at(this.walls, GAS, i)))


@grid_pass()
def turn(cell: Cell, this: Tables, level: Level, totals: Row32) -> None:
    kept = min(totals[ALIGNMENT] / max(totals[ALIGNMENT + 1], 1e-35), 1e6)
    direction = at(level.table, GUESS, cell.i) + at(this.work, _DIRECTION, cell.i) * kept
    put(this.work, _DIRECTION, cell.i, direction)


@grid_pass(summed)
def multiply(cell: Cell, this: Tables, level: Level) -> Any:
    product = outflow(level, this.work, _DIRECTION, cell.i)
    put(this.work, _PRODUCT, cell.i, product * (at(level.table, INVERSE_DIAGONAL, cell.i) > 0.0))
    return product * at(this.work, _DIRECTION, cell.i)


@grid_pass(largest)
def descend(cell: Cell, this: Tables, level: Level, totals: Row32) -> Any:
    i, work = cell.i, this.work
    stride = min(totals[ALIGNMENT] / max(totals[CURVATURE], 1e-35), 1e6)
    put(work, _CHANGE, i, at(work, _CHANGE, i) + at(work, _DIRECTION, i) * stride)
    residual = at(level.table, RIGHT_SIDE, i) - at(work, _PRODUCT, i) * stride
    return magnitude(set_right_side(level, i, residual))


@grid_pass(largest)
def project(cell: Cell, this: Tables, gradient: Vec, wind: Vec) -> Any:
    """Returns the top speed, as `find_top_speed` does."""
    i, state, top = cell.i, this.state, each(0.0)
    change = at(this.work, _CHANGE, i)
    put(state, PRESSURE, i, clamp(at(state, PRESSURE, i) + change, -_HIGHEST, _HIGHEST))
    for axis in range(3):
        rise = (change - at(this.work, _CHANGE, i - stride_of(this.grid, axis))) * gradient[axis]
        velocity = at(state, VELOCITY + axis, i) - rise * at(this.finest, WEIGHT + axis, i)
        velocity = clamp(velocity, -FASTEST, FASTEST) * (magnitude(velocity) > _SLOWEST)
        put(state, VELOCITY + axis, i, velocity)
        top = max(top, magnitude(velocity + wind[axis]) * is_free(this, axis, i))
    return top
