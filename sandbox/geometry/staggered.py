"""A staggered (MAC) grid: how its cells lie in a table, where they are, and its velocity anywhere.

Cell (x, y, z) has its centre at those coordinates. A component of the velocity is kept on the
cell's low face. Two layers of ghost cells surround the grid. The grid's axes are the world's,
rolled so that a flat one comes last, and that has no ghosts.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from sandbox.compute.arrays import Array, Table32, unsigned
from sandbox.compute.jit import inline
from sandbox.maths.simd import WIDTH
from sandbox.maths.vec import Vec

GHOSTS = 2
_LINE = 16  # Values in a cache line.


class Grid(NamedTuple):
    nx: int
    ny: int
    nz: int
    y_stride: int
    z_stride: int  # 0 if it is flat, so that each cell is its own neighbour along z.
    origin: int  # The column of cell (0, 0, 0).
    columns: int

    @classmethod
    def of(cls, nx: int, ny: int, nz: int, is_flat: bool) -> Self:
        y_stride = -(-(nx + 2 * GHOSTS) // WIDTH) * WIDTH
        plane = y_stride * (ny + 2 * GHOSTS)
        z_stride, used = (0, plane) if is_flat else (plane, plane * (nz + 2 * GHOSTS))
        margin = y_stride + z_stride + 4 * WIDTH  # The stencils of ghosts reach this far.
        # An odd number of lines, so that a table's rows fall in different cache sets.
        columns = (-(-(used + 2 * margin) // _LINE) | 1) * _LINE
        origin = margin + GHOSTS * (1 + y_stride + z_stride)
        return cls(nx, ny, nz, y_stride, z_stride, origin, columns)

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.nx, self.ny, self.nz

    def cells(self, row: Array, shift: int = 0) -> Array:
        """A view, (nx, ny, nz), of a table's row, or of each cell's neighbour `shift` further."""
        strides = np.multiply((1, self.y_stride, self.z_stride), row.itemsize).tolist()
        return np.lib.stride_tricks.as_strided(row[self.origin + shift :], self.shape, strides)


class Frame(NamedTuple):
    """Where a grid is. Its vectors are along the grid's axes."""

    roll: int  # The world's axis that is the grid's x.
    first: Vec  # m: the centre of cell (0, 0, 0)
    cell: Vec  # m. A flat grid's is 0 along z.
    per_metre: Vec  # cells. Likewise.


class WindGrid(NamedTuple):
    velocity: Table32  # Its first three rows: m/s along the grid's axes, on top of `wind`
    grid: Grid
    frame: Frame
    wind: Vec  # m/s along the grid's axes: the air outside


def roll_of(resolution: Sequence[int]) -> int:
    return (resolution.index(1) + 1) % 3 if 1 in resolution else 0


@inline
def to_grid(a: Vec, roll: int) -> Vec:
    """A vector of the world, along the grid's axes."""
    return a if roll == 0 else Vec(a.y, a.z, a.x) if roll == 1 else Vec(a.z, a.x, a.y)


@inline
def to_world(a: Vec, roll: int) -> Vec:
    return a if roll == 0 else Vec(a.z, a.x, a.y) if roll == 1 else Vec(a.y, a.z, a.x)


@inline
def scaled(a: Vec, b: Vec) -> Vec:
    return Vec(a.x * b.x, a.y * b.y, a.z * b.z)


@inline
def coordinates_of(frame: Frame, point: Vec) -> Vec:
    return scaled(to_grid(point, frame.roll) - frame.first, frame.per_metre)


@inline
def column_of(grid: Grid, x: int, y: int, z: int) -> int:
    return grid.origin + x + y * grid.y_stride + z * grid.z_stride


@inline
def stride_of(grid: Grid, axis: int) -> int:
    return 1 if axis == 0 else grid.y_stride if axis == 1 else grid.z_stride


@inline
def wind_at(wind: WindGrid, point: Vec, real: Any) -> Vec:
    """In m/s, interpolated between the faces. Beyond the grid it is the air's outside."""
    table, grid, frame, outside = wind
    x, y, z = coordinates_of(frame, point)
    half = real(0.5)
    own = Vec(
        _interpolated(table, 0, grid, Vec(x + half, y, z), real),
        _interpolated(table, 1, grid, Vec(x, y + half, z), real),
        _interpolated(table, 2, grid, Vec(x, y, z + half), real),
    )
    return to_world(own + outside, frame.roll)


@inline
def _interpolated(table: Table32, row: int, grid: Grid, place: Vec, real: Any) -> float:
    x, u = _bracket(place.x, grid.nx, real)
    y, v = _bracket(place.y, grid.ny, real)
    z, w = _bracket(place.z, grid.nz, real)
    i = column_of(grid, x, y, z)
    near, far = (
        _in_plane(table, row, i, grid, u, v),
        _in_plane(table, row, i + grid.z_stride, grid, u, v),
    )
    return near + (far - near) * w


@inline
def _in_plane(table: Table32, row: int, i: int, grid: Grid, u: float, v: float) -> float:
    a, b = table[row, unsigned(i)], table[row, unsigned(i + 1)]
    c, d = table[row, unsigned(i + grid.y_stride)], table[row, unsigned(i + grid.y_stride + 1)]
    low, high = a + (b - a) * u, c + (d - c) * u
    value: float = low + (high - low) * v
    return value


@inline
def _bracket(place: float, count: int, real: Any) -> tuple[int, float]:
    """The cell below a coordinate, and how far past it that is. NaN too gives one of the ghosts."""
    within = (
        min(place + real(GHOSTS), real(count + GHOSTS + 1)) if place > real(-GHOSTS) else real(0)
    )
    below = int(within)
    return below - GHOSTS, within - real(below)
