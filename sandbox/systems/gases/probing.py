"""A gas's cells as arrays along the world's axes, and its heat near given points."""

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.geometry.staggered import column_of, coordinates_of, stride_of, to_world
from sandbox.maths.vec import Vec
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
    grid, hottest = gas.grid, np.zeros(points.shape[1])
    inside = np.flatnonzero(((gas.bounds[0] <= points.T) & (gas.bounds[1] >= points.T)).all(axis=1))
    x, y, z = np.rint(coordinates_of(gas.frame, Vec(*points[:, inside]))).astype(int)
    around = column_of(grid, *np.indices((3, 3, 3)).reshape(3, -1, 1) - 1)
    hottest[inside] = heat[around + (column_of(grid, x, y, z) - grid.origin)].max(axis=0)
    return hottest
