"""Viscosity, by Runge-Kutta-Legendre super-time-stepping (Meyer, Balsara and Aslam, 2014).

Its s explicit stages are stable over (s² + s) / 2 times the longest step that one could take. Their
number follows from the settings, so the GPU needs no test of convergence.
"""

import math
from collections.abc import Iterator

from sandbox.compute.arrays import Table32
from sandbox.geometry.staggered import stride_of
from sandbox.maths.stencils import at, each, put
from sandbox.maths.vec import Vec
from sandbox.systems.gases.layout import SOLID, VELOCITY, Tables, is_free
from sandbox.systems.gases.passes.calls import Call, Cell, rows_of
from sandbox.systems.gases.passes.cpu import grid_pass

_MOST_STAGES = 64
_MARGIN = 1.25  # At the very limit, the finest ripples would not be damped.
_OTHER = 0  # The rows of `work` that take every other stage.


def most_viscosity(per_metre: Vec, step: float) -> float:
    """In m²/s, for a step in seconds. More is taken as this much."""
    return (_MOST_STAGES**2 + _MOST_STAGES) / (4 * _MARGIN * step * sum(n * n for n in per_metre))


def diffusion(this: Tables, viscosity: float, per_metre: Vec, step: float) -> Iterator[Call]:
    viscosity = min(viscosity, most_viscosity(per_metre, step))
    numbers = Vec.of(viscosity * step * n * n for n in per_metre)
    needed = (math.sqrt(1 + 16 * _MARGIN * sum(numbers)) - 1) / 2
    stages, rows = 2 * math.ceil(needed / 2), rows_of(this.grid)  # The last ends in the state.
    places = (this.state, VELOCITY), (this.work, _OTHER)
    for stage in range(1, stages + 1):
        spread = numbers * (2 / (stages**2 + stages))
        source, target = places if stage % 2 else places[::-1]
        yield Call(diffuse, rows, (this, *source, *target, spread, (stage - 1) / stage))


@grid_pass()
def diffuse(
    cell: Cell,
    this: Tables,
    source: Table32,
    source_row: int,
    target: Table32,
    target_row: int,
    spread: Vec,
    momentum: float,
) -> None:
    """The target has the stage before the source's."""
    i, walls, axes = cell.i, this.walls, 3 if this.grid.z_stride else 2
    for axis in range(3):
        own, change, behind = (
            at(source, source_row + axis, i),
            each(0.0),
            stride_of(this.grid, axis),
        )
        for across in range(axes if axis < axes else 0):
            stride = stride_of(this.grid, across)
            for j in (i - stride, i + stride):
                # Beside a face that lies within a solid, the wall is only half a cell away.
                nearness = 1.0 + at(walls, SOLID, j) * at(walls, SOLID, j - behind)
                change += (at(source, source_row + axis, j) - own) * nearness * spread[across]
        change += (own + change - at(target, target_row + axis, i)) * momentum
        put(target, target_row + axis, i, own + change * is_free(this, axis, i))
