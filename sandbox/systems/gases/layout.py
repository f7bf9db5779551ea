"""A gas's tables: a row for each quantity, and a column for each cell of its `Grid`."""

from typing import Any, NamedTuple

from sandbox.compute.arrays import Table32, single
from sandbox.compute.jit import inline
from sandbox.geometry.staggered import Grid
from sandbox.maths.stencils import at, each
from sandbox.maths.vec import Vec

# The rows of `state`, which is all that a snapshot needs.
VELOCITY = 0  # m/s on each cell's three low faces, on top of the wind outside
PRESSURE = 3  # m/s: the pressure times the step, over the density and the shortest side of a cell
WAS_SOLID = 4  # 1 or 0, in the last step
SMOKE, COLOR, HEAT, FUEL = 5, 6, 9, 10  # The colour is linear RGB times the smoke.
CONTENTS = FUEL + 1 - SMOKE  # What the air carries.
STATE_ROWS = FUEL + 1

# The rows of `walls`, which follow from the obstacles.
SOLID = 0  # 1 or 0
GAS = 1  # 1 for a cell that is neither solid nor a ghost
WALL_VELOCITY = 2  # What `VELOCITY` is held at on the faces that are not free.
WALL_ROWS = 5

# The rows of `work`. Each part of a step has its own names for them.
WORK_ROWS = 10

# The rows of each level of the pressure's multigrid.
WEIGHT = 0  # How freely the pressure drives air through each low face: about 0, 1, or 2 at a side.
INVERSE_DIAGONAL, RIGHT_SIDE, GUESS, SPARE, LEVEL_ROWS = range(3, 8)


class Level(NamedTuple):
    grid: Grid
    table: Table32
    stiffness: Vec  # The square of the finest cell's shortest side over this one's. 0 if flat.


class Tables(NamedTuple):
    grid: Grid
    state: Table32
    walls: Table32
    work: Table32
    finest: Table32  # The table of the first `Level`.


@inline
def is_free(this: Tables, axis: int, i: int) -> Any:
    """1 where a cell's low face has air on both sides, and is not held at the wind."""
    return each(at(this.finest, WEIGHT + axis, i) > 0.5)


@inline
def is_inside(grid: Grid, place: Vec) -> Any:
    """1 for a cell that is no ghost."""
    x, y, z = place
    beyond = max(max(x - single(grid.nx), y - single(grid.ny)), z - single(grid.nz))
    return each(min(min(x, y), min(z, -1.0 - beyond)) > -0.5)


@inline
def unit_along(axis: int) -> Vec:
    x, y, z = 1.0 if axis == 0 else 0.0, 1.0 if axis == 1 else 0.0, 1.0 if axis == 2 else 0.0
    return Vec(each(x), each(y), each(z))
