"""A gas's cells as arrays along the world's axes, and its heat near given points."""

import numpy as np

from sandbox.compute.arrays import Array, Row32, Row64, Table64
from sandbox.compute.jit import kernel
from sandbox.geometry.staggered import Frame, Grid, column_of, coordinates_of, stride_of, to_world
from sandbox.maths.vec import Vec, load
from sandbox.systems.gases.cells import Cells
from sandbox.systems.gases.gas import Gas
from sandbox.systems.gases.layout import VELOCITY


def along_world_axes(gas: Gas, values: Array) -> Array:
    """A view, (nx, ny, nz), of values along the grid's."""
    return values.transpose(np.roll(range(3), gas.frame.roll))


def row_of(gas: Gas, cells: Cells, row: int) -> Array:
    """(nx, ny, nz): a view, which a step changes."""
    return along_world_axes(gas, gas.grid.cells(cells.on_host(row)[0]))


def velocity_of(gas: Gas, cells: Cells, part: tuple[slice, ...] = ()) -> Array:
    """(nx, ny, nz, 3) in m/s at the centres, or a `part` of that."""
    grid, centred = gas.grid, []
    for axis, faces in enumerate(cells.on_host(VELOCITY, 3)):
        low, high = (grid.cells(faces, shift) for shift in (0, stride_of(grid, axis)))
        centred.append((along_world_axes(gas, low)[part] + along_world_axes(gas, high)[part]) / 2)
    return np.stack(to_world(Vec(*centred) + gas.grid_wind, gas.frame.roll), axis=-1)


def hottest_around(points: Array, heat: Array, gas: Gas) -> Array:
    """(n,) K: the most of the 27 cells around each point, (3, n), as its own may be solid."""
    hottest = np.zeros(points.shape[1])
    find_hottest(np.ascontiguousarray(points, float), heat, gas.grid, gas.frame, hottest)
    return hottest


@kernel
def find_hottest(points: Table64, heat: Row32, grid: Grid, frame: Frame, hottest: Row64) -> None:
    for i in range(len(hottest)):
        x, y, z = coordinates_of(frame, load(points, 0, i)) + Vec(0.5, 0.5, 0.5)
        if not (0.0 <= x <= grid.nx and 0.0 <= y <= grid.ny and 0.0 <= z <= grid.nz):
            continue
        for layer in range(int(z) - 1, int(z) + 2):
            for row in range(int(y) - 1, int(y) + 2):
                first = column_of(grid, int(x) - 1, row, layer)
                hottest[i] = max(hottest[i], heat[first], heat[first + 1], heat[first + 2])
