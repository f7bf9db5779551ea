"""Releases are summed into a list of cells on the CPU, which either processor adds to the gas."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from sandbox.compute.arrays import Array, Flags, Indices32, Row64, Table32, Table64
from sandbox.compute.jit import inline, kernel
from sandbox.geometry.staggered import Frame, Grid, column_of, coordinates_of
from sandbox.maths import colors
from sandbox.maths.vec import Vec, load
from sandbox.simulation.gases import BOILING, STEAM_COLOR, Release
from sandbox.systems.gases.gas import Gas
from sandbox.systems.gases.layout import COLOR, CONTENTS, FUEL, HEAT, SMOKE, Tables
from sandbox.systems.gases.passes.cpu import list_pass

# A deposit has the contents, in their order, and then these.
_WATER, _PILOT, _WIDTH = range(CONTENTS, CONTENTS + 3)
_WIDEST = 6.0  # Cells over which a point is spread.
_MOST = 1e12  # Of anything, from one point.
_QUENCHING = 2000.0  # 1/s at which a cell that is full of water cools
_STEAM = 0.002  # Smoke for each kelvin that water takes above boiling.
_WHITE = colors.linear(STEAM_COLOR)


class _List(NamedTuple):
    places: Indices32  # For each column, 1 more than its place in the list, or 0.
    columns: Indices32
    amounts: Table32  # (n, _WIDTH)


class Deposits:
    def __init__(self, grid: Grid) -> None:
        amounts = np.empty((grid.columns, _WIDTH), np.float32)
        self._list = _List(
            np.zeros(grid.columns, np.int32), np.empty(grid.columns, np.int32), amounts
        )

    def of(self, releases: Iterable[Release], gas: Gas, is_solid: Array) -> tuple[Array, Array]:
        """Columns, (n,), and what each gains, for `absorb`."""
        count, cell = 0, math.prod(gas.size) / gas.cells
        for position, volume, radius, smoke, color, heat, fuel, water, ignites in releases:
            if (axis := gas.flat_axis) is not None:
                beside = abs(position[axis] - gas.position[axis]) - gas.size[axis] / 2
                position = position[:, beside <= radius]
            contents = smoke, *np.multiply(color, smoke), heat, fuel, water
            amounts = np.append(np.multiply(contents, volume / cell), ignites).clip(-_MOST, _MOST)
            reach = Vec.of(np.multiply(gas.frame.per_metre, radius).clip(1, _WIDEST))
            given = amounts, reach, gas.grid, gas.frame, is_solid, self._list
            count = splat(np.ascontiguousarray(position, float), count, *given)
        self._list.places[self._list.columns[:count]] = 0
        return self._list.columns[:count].copy(), self._list.amounts[:count].copy()


@kernel
def splat(
    position: Table64,
    count: int,
    amounts: Row64,
    reach: Vec,
    grid: Grid,
    frame: Frame,
    is_solid: Flags,
    found: _List,
) -> int:
    """Share each point among the open cells within `reach`. Returns the list's new length."""
    for i in range(position.shape[1]):
        place = coordinates_of(frame, load(position, 0, i))
        if not (
            min(place) > -1.0
            and max(place - Vec(1.0 * grid.nx, 1.0 * grid.ny, 1.0 * grid.nz)) < 0.0
        ):
            continue
        wide, scale = reach, 0.0
        may_be_hidden = max(reach) > 1.0 and not is_solid[_nearest(grid, place)]
        for _ in range(4):  # It first measures, and one within a solid reaches further.
            total = 0.0
            for z in _within(place.z, wide.z, grid.nz):
                for y in _within(place.y, wide.y, grid.ny):
                    across = (wide.z - abs(z - place.z)) * (wide.y - abs(y - place.y))
                    for x in _within(place.x, wide.x, grid.nx):
                        column = column_of(grid, x, y, z)
                        weight = across * (wide.x - abs(x - place.x)) * (1 - is_solid[column])
                        if weight and may_be_hidden:
                            weight *= _is_in_sight(
                                place, Vec(1.0 * x, 1.0 * y, 1.0 * z), grid, is_solid
                            )
                        total += weight
                        if weight * scale > 0.0:
                            count = _add(found, count, column, amounts, weight * scale)
            if scale:
                break
            if total > 1e-9:
                scale = 1.0 / total
            else:
                wide += Vec(1.0, 1.0, 1.0)
    return count


@inline
def _nearest(grid: Grid, place: Vec) -> int:
    return column_of(grid, round(place.x), round(place.y), round(place.z))


@inline
def _is_in_sight(start: Vec, end: Vec, grid: Grid, is_solid: Flags) -> bool:
    way = end - start
    strides, solids = math.ceil(max(abs(way.x), abs(way.y), abs(way.z))), 0
    for k in range(1, strides):
        solids += is_solid[_nearest(grid, start + way * (k / strides))]
    return not solids


@inline
def _within(place: float, reach: float, count: int) -> range:
    return range(max(math.floor(place - reach) + 1, 0), min(math.ceil(place + reach), count))


@inline
def _add(found: _List, count: int, column: int, amounts: Row64, share: float) -> int:
    if not found.places[column]:
        found.places[column], found.columns[count] = count + 1, column
        for k in range(_WIDTH):
            found.amounts[count, k] = 0.0
        count += 1
    for k in range(_WIDTH):
        found.amounts[found.places[column] - 1, k] += amounts[k] * share
    return count


@list_pass
def absorb(
    k: int, this: Tables, columns: Indices32, amounts: Table32, ignition: float, step: float
) -> None:
    i, state = columns[k], this.state
    for row in range(CONTENTS):
        state[SMOKE + row, i] += amounts[k, row]
    if amounts[k, _PILOT] > 0.0 and state[FUEL, i] > 1e-3:
        state[HEAT, i] = max(state[HEAT, i], ignition + 1.0)
    kept = 1.0 / (1.0 + _QUENCHING * step * min(amounts[k, _WATER], 1.0))
    steam = _STEAM * max(state[HEAT, i] - BOILING, 0.0) * (1.0 - kept)
    state[HEAT, i] *= kept
    state[FUEL, i] *= kept
    state[SMOKE, i] += steam
    state[COLOR, i] += steam * _WHITE[0]
    state[COLOR + 1, i] += steam * _WHITE[1]
    state[COLOR + 2, i] += steam * _WHITE[2]
