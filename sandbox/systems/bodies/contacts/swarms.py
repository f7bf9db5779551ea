"""Emitted particles, as far as bodies care."""

from typing import NamedTuple

import numpy as np

from sandbox.compute.arrays import Array, Indices, Table32
from sandbox.compute.jit import kernel
from sandbox.compute.scheduler import scratch
from sandbox.maths.bounds import FASTEST, FURTHEST, clamped_array
from sandbox.maths.vec import Vec, cast, load
from sandbox.simulation.colliders import ColliderSet


class Swarm(NamedTuple):
    """An emitter's particles after their step. Bodies change them in place."""

    name: str
    pool: Array  # float32: position in rows 0 to 2, and velocity in rows 3 to 5.
    previous_row: int  # Of the position before the step.
    id_row: int
    size: int
    mass: float  # kg
    radius: float  # m
    bounciness: float
    course: ColliderSet  # The colliders that they bounce off.

    def ids(self, chosen: Array) -> Array:
        ids: Array = self.pool[self.id_row, chosen].view(np.uint32)
        return ids

    def passing(self, box: Array) -> Array:
        """The columns of those whose step came within a box's corners, (2, 3)."""
        found = scratch("passing", (self.size + 1,), np.int64)
        low, high = map(Vec.of, box.clip(-1e30, 1e30))
        return found[: list_passing(self.pool, self.previous_row, low, high, found)].copy()

    def read(self, chosen: Array) -> tuple[Array, Array, Array]:
        """The position before the step, that after it, and the velocity. Each is (3, k)."""
        start, end, velocity = (
            self.pool[row : row + 3].take(chosen, axis=1).astype(float)
            for row in (self.previous_row, 0, 3)
        )
        return start, end, velocity

    def write(self, chosen: Array, position: Array, velocity: Array) -> None:
        self.pool[:3, chosen] = clamped_array(position, FURTHEST)
        self.pool[3:6, chosen] = clamped_array(velocity, FASTEST)


@kernel
def list_passing(pool: Table32, previous_row: int, low: Vec, high: Vec, found: Indices) -> int:
    least, most, count = cast(low, np.float32), cast(high, np.float32), 0
    for i in range(len(found) - 1):
        a, b = load(pool, previous_row, i), load(pool, 0, i)
        above = min(max(a.x, b.x) - least.x, max(a.y, b.y) - least.y, max(a.z, b.z) - least.z)
        below = min(most.x - min(a.x, b.x), most.y - min(a.y, b.y), most.z - min(a.z, b.z))
        found[count] = i
        count += min(above, below) >= 0
    return count
