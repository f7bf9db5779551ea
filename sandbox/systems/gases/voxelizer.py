"""Which cells of a grid lie in a collider, or on a sheet of triangles.

A cell is solid if its centre is. What is thinner than a cell takes every cell that it cuts, so it
leaves no gap, even at a corner.
"""

import math
from typing import NamedTuple

from sandbox.colliders import protocol
from sandbox.colliders.protocol import Arc, ColliderData, ColliderRows, Impact
from sandbox.compute.arrays import Flags, IndexTable, Indices, Indices32, Table32, Table64
from sandbox.compute.jit import inline, kernel
from sandbox.geometry.closest import on_triangle
from sandbox.geometry.staggered import (
    Frame,
    Grid,
    column_of,
    coordinates_of,
    scaled,
    to_grid,
    to_world,
)
from sandbox.maths.vec import ZERO, Vec, dot, length, load, put, times, wide
from sandbox.systems.gases.walls import MOVING_POROSITY, RESISTANCE, STILL_POROSITY

_BLOCK = 4  # Cells along each side of a block, which is tested as a whole first.
_HALF = 0.501  # A wall of just one cell, whose faces pass through centres, is not missed.
_MOST_MOMENTS = 16
NO_OWNER = -1


class _Placed(NamedTuple):
    row: int
    is_bounded: bool
    thickness: float  # m from its middle to its nearest face
    clock: float  # s into the step


class SolidCells(NamedTuple):
    """A list with room for every cell."""

    marks: Flags  # For each column, whether it is in a list.
    columns: Indices32
    values: Table32  # (n, SOLID_ROWS)
    owners: Indices32  # Each one's row among the colliders.


@inline
def _span(middle: float, reach: float, count: int) -> tuple[int, int]:
    """The cells and first ghosts, along one axis, that are within `reach` of a coordinate."""
    if count == 1:
        return 0, 1
    low, high = min(max(middle - reach, -1.0), count + 1.0), max(min(middle + reach, count), -2.0)
    return math.ceil(low), math.floor(high) + 1


@inline
def _point_at(frame: Frame, x: float, y: float, z: float) -> Vec:
    return to_world(frame.first + scaled(wide((x, y, z)), frame.cell), frame.roll)


@inline
def _support(frame: Frame, direction: Vec) -> float:
    """How far a cell reaches from its centre along a unit direction of the world."""
    x, y, z = scaled(to_grid(direction, frame.roll), frame.cell)
    return _HALF * (abs(x) + abs(y) + abs(z))


@inline
def _add(
    cells: SolidCells, count: int, column: int, velocity: Vec, porosity: float, owner: int
) -> None:
    cells.marks[column], cells.columns[count], cells.owners[count] = 1, column, owner
    put(cells.values[count], velocity)
    cells.values[count, RESISTANCE] = 1.0 - porosity


@inline
def _touch(collider: ColliderData, point: Vec, radius: float, clock: float) -> Impact:
    """Of a ball at rest with a collider, `clock` s into the step. The normal is in the world."""
    x, y, z = axes = protocol.axes_of(collider, float)
    local = times(axes, protocol.lever_arm(collider, point, clock))
    met = protocol.call_impact(
        collider.impact, collider, Arc(local, wide(ZERO), wide(ZERO)), radius
    )
    return Impact(met.share, x * met.normal.x + y * met.normal.y + z * met.normal.z, met.depth)


@kernel
def list_colliders(
    rows: ColliderRows,
    chosen: Indices,
    is_bounded: Flags,
    step: float,
    grid: Grid,
    frame: Frame,
    cells: SolidCells,
) -> int:
    """Returns how many cells it has listed."""
    count, corner = 0, _HALF * length(frame.cell)
    for row in chosen:
        collider = rows[row]
        thickness = (
            corner if not is_bounded[row] else 0.0 if collider.thin else min(wide(collider.half))
        )
        moments = (
            _moments(frame, wide(collider.velocity) * step, thickness) if is_bounded[row] else 1
        )
        for moment in range(moments):
            placed = _Placed(row, is_bounded[row] > 0, thickness, step * (1.0 - moment / moments))
            count = _list_collider(collider, placed, count, grid, frame, cells)
    return count


@inline
def _moments(frame: Frame, move: Vec, thickness: float) -> int:
    """At how many places on its way to list a thing, so that it jumps over no air."""
    across = 1.0 / max(frame.per_metre)
    return int(min(length(move) / max(2.0 * thickness, across), _MOST_MOMENTS - 1.0)) + 1


@inline
def _list_collider(
    collider: ColliderData, placed: _Placed, count: int, grid: Grid, frame: Frame, cells: SolidCells
) -> int:
    (a, b, c), half = protocol.axes_of(collider, float), wide(collider.half)
    reach = _absolute(a) * half.x + _absolute(b) * half.y + _absolute(c) * half.z
    reach = scaled(to_grid(reach, frame.roll), frame.per_metre) + Vec(1.0, 1.0, 1.0)
    if not placed.is_bounded:
        reach = Vec(math.inf, math.inf, math.inf)
    middle = coordinates_of(frame, wide(collider.origin) + wide(collider.velocity) * placed.clock)
    xs, ys = _span(middle.x, reach.x, grid.nx), _span(middle.y, reach.y, grid.ny)
    zs, deep = _span(middle.z, reach.z, grid.nz), _BLOCK if grid.z_stride else 1
    # A slope's distance is measured straight up from it, and is too long.
    around = (_BLOCK + 1) * _HALF * length(frame.cell) / (collider.flatness or 1.0)
    for z in range(zs[0], zs[1], deep):
        for y in range(ys[0], ys[1], _BLOCK):
            for x in range(xs[0], xs[1], _BLOCK):
                centre = _point_at(frame, x + 1.5, y + 1.5, z + 1.5)
                if _touch(collider, centre, around, placed.clock).depth > 0.0:
                    ends = min(x + _BLOCK, xs[1]), min(y + _BLOCK, ys[1]), min(z + deep, zs[1])
                    count = _list_block(
                        ((x, y, z), ends), collider, placed, count, grid, frame, cells
                    )
    return count


@inline
def _absolute(a: Vec) -> Vec:
    return Vec(abs(a.x), abs(a.y), abs(a.z))


@inline
def _list_block(
    block: tuple[tuple[int, int, int], tuple[int, int, int]],
    collider: ColliderData,
    placed: _Placed,
    count: int,
    grid: Grid,
    frame: Frame,
    cells: SolidCells,
) -> int:
    row, _, thickness, clock = placed
    (first, end), radius = block, max(_HALF * length(frame.cell) - thickness, 0.0)
    moves = collider.turning or length(wide(collider.velocity)) > 0.0
    porosity = MOVING_POROSITY if moves else STILL_POROSITY
    for z in range(first[2], end[2]):
        for y in range(first[1], end[1]):
            for x in range(first[0], end[0]):
                column, point = column_of(grid, x, y, z), _point_at(frame, x, y, z)
                if cells.marks[column]:
                    continue
                _, normal, depth = _touch(collider, point, radius, clock)
                if depth > 0.0 and radius - depth <= max(_support(frame, normal) - thickness, 0.0):
                    velocity = protocol.surface_velocity(collider, point, normal, clock)
                    _add(cells, count, column, to_grid(velocity, frame.roll), porosity, row)
                    count += 1
    return count


@kernel
def list_triangles(
    position: Table64,
    velocity: Table64,
    faces: IndexTable,
    step: float,
    count: int,
    grid: Grid,
    frame: Frame,
    cells: SolidCells,
) -> int:
    """Add to a list of `count` cells, and return the new count. Vertices are (3, n)."""
    for face in faces:
        a, b, c = load(position, 0, face[0]), load(position, 0, face[1]), load(position, 0, face[2])
        u, v, w = load(velocity, 0, face[0]), load(velocity, 0, face[1]), load(velocity, 0, face[2])
        moments = _moments(frame, (u + v + w) * (step / 3), 0.0)
        for moment in range(moments):
            ago = step * moment / moments
            corners = a - u * ago, b - v * ago, c - w * ago
            count = _list_triangle(corners, (u, v, w), count, grid, frame, cells)
    return count


@inline
def _list_triangle(
    corners: tuple[Vec, Vec, Vec],
    velocities: tuple[Vec, Vec, Vec],
    count: int,
    grid: Grid,
    frame: Frame,
    cells: SolidCells,
) -> int:
    a, b, c = corners
    u, v, w = coordinates_of(frame, a), coordinates_of(frame, b), coordinates_of(frame, c)
    xs, ys = _cut(u.x, v.x, w.x, grid.nx), _cut(u.y, v.y, w.y, grid.ny)
    zs = _cut(u.z, v.z, w.z, grid.nz)
    for z in range(zs[0], zs[1]):
        for y in range(ys[0], ys[1]):
            for x in range(xs[0], xs[1]):
                column, point = column_of(grid, x, y, z), _point_at(frame, x, y, z)
                if cells.marks[column]:
                    continue
                weights = on_triangle(point, a, b, c)
                away = point - _mixed(corners, weights)
                if dot(away, away) <= _support(frame, away):
                    own = to_grid(_mixed(velocities, weights), frame.roll)
                    _add(cells, count, column, own, MOVING_POROSITY, NO_OWNER)
                    count += 1
    return count


@inline
def _mixed(three: tuple[Vec, Vec, Vec], weights: Vec) -> Vec:
    return three[0] * weights.x + three[1] * weights.y + three[2] * weights.z


@inline
def _cut(a: float, b: float, c: float, count: int) -> tuple[int, int]:
    low, high = min(a, b, c), max(a, b, c)
    return _span(0.5 * (low + high), 0.5 * (high - low) + _HALF, count)
