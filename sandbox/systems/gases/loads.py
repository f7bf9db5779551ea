"""The air's pressure and friction on colliders: their drag and lift."""

import numpy as np

from sandbox.compute.arrays import Array, Grid64, Indices32, Table32, Table64
from sandbox.compute.jit import inline, kernel
from sandbox.geometry.staggered import Frame, scaled, stride_of, to_world
from sandbox.maths.vec import Vec, cross, load, put, wide
from sandbox.simulation.collider_set import ColliderSet
from sandbox.simulation.gases import AIR_DENSITY
from sandbox.systems.gases.gas import Gas
from sandbox.systems.gases.layout import GAS, PRESSURE, VELOCITY, Tables
from sandbox.systems.gases.obstacles import Obstacles


def impulses_on(
    colliders: ColliderSet, obstacles: Obstacles, this: Tables, gas: Gas, step: float
) -> Array:
    """(n, 2, 3), as `collect_impulses` takes them. Rigid pieces feel the air through drag."""
    rows, frame = colliders.table.rows, gas.frame
    impulses, origins = np.zeros((len(rows), 2, 3)), rows["origin"].copy()
    mass = AIR_DENSITY * np.prod(gas.size) / gas.cells
    press = frame.per_metre * (mass * gas.side)
    rub = scaled(frame.per_metre, frame.per_metre) * (2 * mass * gas.viscosity * step)
    for columns, values, owners, *_ in (obstacles.still, obstacles.moving):
        add_loads(
            columns, values, owners, this, frame, gas.grid_wind, press, rub, origins, impulses
        )
    impulses[rows["is_pushable"]] = 0
    return impulses


@kernel
def add_loads(
    columns: Indices32,
    values: Table32,
    owners: Indices32,
    this: Tables,
    frame: Frame,
    wind: Vec,
    press: Vec,
    rub: Vec,
    origins: Table64,
    impulses: Grid64,
) -> None:
    """`press` and `rub` turn a pressure and a slip into the impulse on a face across each axis."""
    for k in range(len(columns)):
        for axis in range(3 if owners[k] >= 0 else 0):
            normal = Vec(1.0 * (axis == 0), 1.0 * (axis == 1), 1.0 * (axis == 2))
            for side in (-1, 1):
                j = columns[k] + side * stride_of(this.grid, axis)
                if not this.walls[GAS, j]:
                    continue
                slip = _centred(this, j) + wind - wide(values[k])
                impulse = (slip - normal * slip[axis]) * rub[axis]
                impulse -= normal * (side * press[axis] * this.state[PRESSURE, j])
                place = _coordinates(this, j) - normal * (0.5 * side)
                point = to_world(frame.first + scaled(place, frame.cell), frame.roll)
                impulse, total = to_world(impulse, frame.roll), impulses[owners[k]]
                put(total[0], wide(total[0]) + impulse)
                put(total[1], wide(total[1]) + cross(point - wide(origins[owners[k]]), impulse))


@inline
def _centred(this: Tables, i: int) -> Vec:
    state, grid = this.state, this.grid
    y, z = state[VELOCITY + 1, i + grid.y_stride], state[VELOCITY + 2, i + grid.z_stride]
    return (wide(load(state, VELOCITY, i)) + wide((state[VELOCITY, i + 1], y, z))) * 0.5


@inline
def _coordinates(this: Tables, i: int) -> Vec:
    grid = this.grid
    z, rest = divmod(i - grid.origin, grid.z_stride or grid.columns)
    y, x = divmod(rest, grid.y_stride)
    return wide((x, y, z))
