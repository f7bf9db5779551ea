"""From lists of solid cells to the weight and the velocity of each face.

A solid is taken as air that the pressure can hardly move. So the pressure has an answer even in a
sealed room where something burns, or in a pocket that a fold of cloth is squeezing.
"""

from collections.abc import Iterator, Sequence

from sandbox.compute.arrays import Indices32, Table32
from sandbox.geometry.staggered import stride_of
from sandbox.maths.stencils import at, each, put
from sandbox.maths.vec import Vec
from sandbox.systems.gases.layout import (
    GAS,
    SOLID,
    WALL_VELOCITY,
    WEIGHT,
    Level,
    Tables,
    is_inside,
    unit_along,
)
from sandbox.systems.gases.multigrid import coarsening
from sandbox.systems.gases.passes.calls import Call, Cell, Stored, rows_of
from sandbox.systems.gases.passes.cpu import grid_pass, list_pass

# How much of the air's freedom a solid has. What moves may trap air, and has to let it out.
STILL_POROSITY, MOVING_POROSITY = 1e-4, 0.02
# Rows of `work`, and of a list of solid cells.
SOLID_VELOCITY, RESISTANCE = 0, 3  # m/s; 1 less the porosity
SOLID_ROWS = 4

_INLET = 0.3  # A side that takes in this share of the wind's speed is held at the wind.


def rebuilding(
    this: Tables, levels: Sequence[Level], solids: Sequence[tuple[Stored, Stored]], wind: Vec
) -> Iterator[Call]:
    """`solids` are lists of columns, (n,), each with its table, (n, SOLID_ROWS)."""
    speed = sum(part * part for part in wind) ** 0.5
    inlets = Vec.of((part > _INLET * speed) - (part < -_INLET * speed) for part in wind)
    yield Call(clear_solids, rows_of(this.grid), (this,))
    for columns, values in solids:
        yield Call(place_solid, len(columns), (this, columns, values))
    yield Call(weigh_faces, rows_of(this.grid), (this, wind, inlets))
    yield from coarsening(levels)


@grid_pass()
def clear_solids(cell: Cell, this: Tables) -> None:
    for row in range(SOLID_ROWS):
        put(this.work, row, cell.i, 0.0)


@list_pass
def place_solid(k: int, this: Tables, columns: Indices32, values: Table32) -> None:
    for row in range(SOLID_ROWS):
        this.work[row, columns[k]] = values[k, row]


@grid_pass()
def weigh_faces(cell: Cell, this: Tables, wind: Vec, inlets: Vec) -> None:
    """`inlets` is 1 where the wind comes in by the low side, and -1 for the high."""
    i, grid, work = cell.i, this.grid, this.work
    resistance, inside = at(work, RESISTANCE, i), is_inside(grid, cell.place)
    solid = each(resistance > 0.0)
    put(this.walls, SOLID, i, solid)
    put(this.walls, GAS, i, inside * (1.0 - solid))
    for axis in range(3 if grid.z_stride else 2):
        j, below = i - stride_of(grid, axis), is_inside(grid, cell.place - unit_along(axis))
        solids = solid + each(at(work, RESISTANCE, j) > 0.0)
        moving = at(work, SOLID_VELOCITY + axis, i) + at(work, SOLID_VELOCITY + axis, j)
        held = (moving - solids * wind[axis]) / max(solids, 1.0)
        put(this.walls, WALL_VELOCITY + axis, i, held)
        is_inlet = each((inside - below) * inlets[axis] > 0.5)
        most = max(max(resistance, at(work, RESISTANCE, j)), is_inlet * (1.0 - MOVING_POROSITY))
        # At a side the pressure is 0, and only half a cell away.
        nearness = 2.0 * (inside + below) - 3.0 * inside * below
        put(this.finest, WEIGHT + axis, i, (1.0 - most) * nearness)
