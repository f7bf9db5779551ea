"""What speeds the air up between advection and projection: confinement, buoyancy and pressure."""

import math
from typing import Any

from sandbox.compute.arrays import Table32
from sandbox.compute.jit import inline
from sandbox.geometry.staggered import Grid, scaled, stride_of
from sandbox.maths.stencils import at, each_vec, put, put_vec, vec_at
from sandbox.maths.vec import Vec, cross, dot, length
from sandbox.systems.gases.advection import CENTRED
from sandbox.systems.gases.layout import (
    GAS,
    HEAT,
    PRESSURE,
    SMOKE,
    VELOCITY,
    WEIGHT,
    Tables,
    is_free,
)
from sandbox.systems.gases.passes.calls import Cell
from sandbox.systems.gases.passes.cpu import grid_pass

# Rows of `work`.
KICK = 0  # m/s that forces and confinement add in this step, at the centres
_CURL, _CURL_SIZE = 6, 9  # m/s: the vorticity times twice the cell's shortest side


@inline
def _differences(table: Table32, row: int, i: int, grid: Grid, gradient: Vec) -> Vec:
    """Central ones, each scaled to the cell's shortest side."""
    x = at(table, row, i + 1) - at(table, row, i - 1)
    y = at(table, row, i + grid.y_stride) - at(table, row, i - grid.y_stride)
    z = at(table, row, i + grid.z_stride) - at(table, row, i - grid.z_stride)
    return scaled(Vec(x, y, z), each_vec(gradient))


@grid_pass()
def find_curl(cell: Cell, this: Tables, gradient: Vec) -> None:
    i, work = cell.i, this.work
    u = _differences(work, CENTRED, i, this.grid, gradient)
    v = _differences(work, CENTRED + 1, i, this.grid, gradient)
    w = _differences(work, CENTRED + 2, i, this.grid, gradient)
    curl = Vec(w.y - v.z, u.z - w.x, v.x - u.y)
    put_vec(work, _CURL, i, curl)
    put(work, _CURL_SIZE, i, length(curl))


@grid_pass()
def confine(cell: Cell, this: Tables, gradient: Vec, strength: float) -> None:
    """Fedkiw, Stam and Jensen's vorticity confinement. `strength` is the rate times the step."""
    i, grid, work = cell.i, this.grid, this.work
    inward = _differences(work, _CURL_SIZE, i, grid, gradient)
    # The jump at a wall or a side is no eddy.
    clear = at(this.walls, GAS, i)
    for axis in range(3):
        stride = stride_of(grid, axis)
        clear *= at(this.walls, GAS, i - stride) * at(this.walls, GAS, i + stride)
    scale = clear * (0.5 * strength) / math.sqrt(dot(inward, inward) + 1e-20)
    put_vec(work, KICK, i, cross(inward, vec_at(work, _CURL, i)) * scale)


@inline
def _on_face(table: Table32, row: int, i: int, j: int) -> Any:
    return 0.5 * (at(table, row, i) + at(table, row, j))


@grid_pass()
def accelerate(
    cell: Cell, this: Tables, gradient: Vec, lift: Vec, sink: Vec, has_kick: bool
) -> None:
    """`lift` and `sink` are the m/s gained in this step for each kelvin, and each unit of smoke."""
    i, state = cell.i, this.state
    for axis in range(3):
        j = i - stride_of(this.grid, axis)
        gain = _on_face(state, HEAT, i, j) * lift[axis] + _on_face(state, SMOKE, i, j) * sink[axis]
        if has_kick:
            gain += _on_face(this.work, KICK + axis, i, j)
        rise = (at(state, PRESSURE, i) - at(state, PRESSURE, j)) * gradient[axis]
        change = gain * is_free(this, axis, i) - rise * at(this.finest, WEIGHT + axis, i)
        put(state, VELOCITY + axis, i, at(state, VELOCITY + axis, i) + change)
