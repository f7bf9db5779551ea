"""The solid cells of a gas, which are listed on the CPU. Only what has changed is listed again."""

from typing import NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.geometry.staggered import Frame, Grid
from sandbox.simulation.clock import Tick
from sandbox.simulation.collider_set import ColliderSet
from sandbox.simulation.groups import Sheet
from sandbox.systems.gases.voxelizer import SolidCells, list_colliders, list_triangles
from sandbox.systems.gases.walls import SOLID_ROWS

# All that a collider's cells depend on.
_KEYS = (
    *("impact", "origin", "velocity", "axes", "spin", "surface_velocity"),
    *("half", "inside", "heights", "corners"),
)


class Listed(NamedTuple):
    """Cells, as in `SolidCells`, and what they were listed from."""

    columns: Array
    values: Array
    owners: Array
    key: object
    shapes: object = ()  # A key has the addresses of their tables, which this keeps from reuse.


_NOTHING = Listed(np.zeros(0, "i4"), np.zeros((0, SOLID_ROWS), "f4"), np.zeros(0, "i4"), None)


class Obstacles:
    def __init__(self, grid: Grid) -> None:
        self._grid, self.still, self.moving = grid, _NOTHING, _NOTHING
        columns, owners = np.empty((2, grid.columns), np.int32)
        values = np.empty((grid.columns, SOLID_ROWS), np.float32)
        self._cells = SolidCells(np.zeros(grid.columns, np.uint8), columns, values, owners)

    @property
    def is_solid(self) -> Array:
        """For each column, as bytes."""
        return self._cells.marks

    def update(self, colliders: ColliderSet, sheets: list[Sheet], frame: Frame, tick: Tick) -> None:
        """Each list stays the same object unless it changes."""
        colliders.place(tick.start, tick.end, tick)
        rows = colliders.table.rows
        moves = rows["velocity"].any(axis=1) | (rows["turning"] != 0) | rows["is_pushable"]
        still, moving = np.flatnonzero(~moves), np.flatnonzero(moves)
        if (key := _key_of(rows, still, frame)) != self.still.key:
            self._cells.marks[:], self.moving = 0, _NOTHING
            self.still = self._list(colliders, still, [], frame, tick, key)
        key = _key_of(rows, moving, frame), tick.length, bool(sheets)
        if sheets or key != self.moving.key:
            self._cells.marks[self.moving.columns] = 0
            self.moving = self._list(colliders, moving, sheets, frame, tick, key)

    def _list(
        self,
        colliders: ColliderSet,
        chosen: Array,
        sheets: list[Sheet],
        frame: Frame,
        tick: Tick,
        key: object,
    ) -> Listed:
        shapes, given = colliders.shapes, (self._grid, frame, self._cells)
        is_bounded = np.array([shape.is_bounded for shape in shapes], np.uint8)
        count = list_colliders(colliders.table.rows, chosen, is_bounded, tick.length, *given)
        for position, velocity, faces in sheets:
            count = list_triangles(position, velocity, faces, tick.length, count, *given)
        columns, values, owners = (each[:count].copy() for each in self._cells[1:])
        return Listed(columns, values, owners, key, shapes)


def _key_of(rows: Array, chosen: Array, frame: Frame) -> object:
    return frame, chosen.tobytes(), *(rows[key][chosen].tobytes() for key in _KEYS)
