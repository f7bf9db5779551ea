"""The way to each goal from everywhere: down the slope of the distance left, on a grid.

The distance solves the eikonal equation, in which ground near a wall counts for more.
"""

import math
from typing import NamedTuple

import numpy as np

from sandbox.colliders.broad_phase import ColliderTable
from sandbox.compute.arrays import Array, Table64
from sandbox.compute.jit import kernel
from sandbox.systems.walkers.walls import mark_walls

_MOST_CELLS = 512  # Along a side.
MOST_BYTES = 24 * _MOST_CELLS**2  # For each goal.
_LEAST_DETOUR = 40  # Radii around the start and the goals, in which a way is looked for.
_WALL = 1e7  # The cost of a cell of wall. It is finite, so the way from inside one leads out.
_SHYNESS, _SHY_WITHIN = 0.3, 2.0  # Ground beside a wall costs so much more, fading over radii.
_MOST_SWEEPS = 400


class Plan(NamedTuple):
    """All that routes follow from, besides the walls. Pairs are along X and Z, in metres."""

    position: tuple[float, float, float]
    size: tuple[float, float]
    goals: tuple[tuple[float, float, float], ...]
    goal_size: tuple[float, float]
    radius: float

    def offsets(self, places: Array, goal: Array | int) -> Array:
        """(n, 2), from (n, 2) places to the nearest point of a goal, or of each one's."""
        offset, half = np.array(self.goals)[goal, ::2] - places, np.divide(self.goal_size, 2)
        beyond: Array = offset - offset.clip(-half, half)
        return beyond


class Routes(NamedTuple):
    plan: Plan
    corner: Array  # (2,), m: the centre of the first cell
    cell: float  # m
    ways: Array  # (goals, x, z, 2): downhill, at any length
    is_cut_off: Array  # (goals, x, z): whether a wall is in the way

    def at(self, places: Array, goal: Array) -> tuple[Array, Array]:
        """For walkers at (n, 2) places, unit vectors, (n, 2), and whether each has no way."""
        cells = ((places - self.corner) / self.cell).round()
        nearest = cells.clip(0, np.subtract(self.ways.shape[1:3], 1))
        is_mapped, (x, z) = (cells == nearest).all(axis=1), nearest.astype(int).T
        way = self.ways[goal, x, z]
        is_guided = is_mapped & way.any(axis=1)
        way = np.where(is_guided[:, None], way, self.plan.offsets(places, goal))
        return way / (np.hypot(*way.T)[:, None] + 1e-30), is_mapped & self.is_cut_off[goal, x, z]


def routes_for(plan: Plan, colliders: ColliderTable, is_fixed: Array) -> Routes:
    """`is_fixed` flags the rows of the colliders to go round."""
    from scipy import ndimage

    centres = np.array([plan.position, *plan.goals])[:, ::2]
    halves = np.array([plan.size, *[plan.goal_size] * len(plan.goals)]) / 2
    low, high = (centres - halves).min(axis=0), (centres + halves).max(axis=0)
    margin = max(_LEAST_DETOUR * plan.radius, (high - low).max() / 4)
    corner, extent = low - margin, high - low + 2 * margin
    cell = max(0.7 * plan.radius, extent.max() / _MOST_CELLS)
    x, z = corner[:, None, None] + np.indices(np.ceil(extent / cell).astype(int)) * cell
    points = np.stack([x, np.full_like(x, plan.position[1]), z]).reshape(3, -1)
    is_wall = np.empty(x.size, np.uint8)
    # A larger probe on a coarse grid, so that no wall slips between two cells.
    mark_walls(colliders, is_fixed, max(0.9 * plan.radius, 0.55 * cell), points, is_wall)
    is_open, cost = is_wall.reshape(x.shape) == 0, np.full(x.shape, cell)
    if is_wall.any():
        room = ndimage.distance_transform_edt(is_open) * cell
        cost *= 1 + _SHYNESS * (1 - room / (_SHY_WITHIN * plan.radius)).clip(0)
        cost[~is_open] = _WALL
    fields = []
    for goal in range(len(plan.goals)):
        straight = np.hypot(*plan.offsets(points[::2].T, goal).T).reshape(x.shape)
        left = np.pad(np.where(straight <= cell, straight, np.inf), 1, constant_values=np.inf)
        sweep(cost, left)
        fields.append(left)
    lefts = np.array(fields)
    # A walker that brushes a wall may be in a cell of it.
    is_cut_off = ndimage.minimum_filter(lefts[:, 1:-1, 1:-1], (1, 3, 3)) > _WALL / 2
    return Routes(plan, corner, cell, _downhill(lefts), is_cut_off)


def _downhill(left: Array) -> Array:
    """Toward the lower neighbour along each axis, so that the way from a ridge takes one side."""
    here = left[:, 1:-1, 1:-1]
    sides = (left[:, :-2, 1:-1], left[:, 2:, 1:-1]), (left[:, 1:-1, :-2], left[:, 1:-1, 2:])
    drops = [(here - np.minimum(a, b)).clip(0) * np.where(a < b, -1, 1) for a, b in sides]
    return np.stack(drops, axis=-1)


@kernel
def sweep(cost: Table64, left: Table64) -> None:
    """Zhao's fast sweeping. `left` has a border, and starts infinite but near the goal."""
    rows, columns = cost.shape
    for turn in range(_MOST_SWEEPS):
        has_changed = False
        for row in range(rows):
            i = row + 1 if turn & 1 else rows - row
            for column in range(columns):
                j = column + 1 if turn & 2 else columns - column
                a, b = min(left[i - 1, j], left[i + 1, j]), min(left[i, j - 1], left[i, j + 1])
                step = cost[i - 1, j - 1]
                found = min(a, b) + step
                if abs(a - b) < step:
                    found = (a + b + math.sqrt(2.0 * step * step - (a - b) * (a - b))) / 2.0
                if found < left[i, j] * (1.0 - 1e-9):
                    left[i, j], has_changed = found, True
        if turn > 2 and not has_changed:
            break
