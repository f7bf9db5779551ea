"""A box, and the line and the point that it collapses to."""

import math

from sandbox.compute.arrays import Array, Table32
from sandbox.compute.jit import kernel
from sandbox.geometry import outlines
from sandbox.maths.random import uniform
from sandbox.maths.vec import UP, ZERO, Vec
from sandbox.schema.declarations import NOT_NEGATIVE, declare, param
from sandbox.schema.values import Number, Switch, Vector
from sandbox.systems.emitters.shapes.shape import SURFACE_HELP, Litter, SimpleShape, rng_of, settle


@kernel
def place_in_box(pool: Table32, litter: Litter, size: Vec, surface: bool) -> None:
    facing_x, facing_y, facing_z = size.y * size.z, size.x * size.z, size.x * size.y
    for k in range(litter.size):
        rng = rng_of(litter, k)
        p, normal = Vec(uniform(rng, 0) - 0.5, uniform(rng, 1) - 0.5, uniform(rng, 2) - 0.5), UP
        if surface:
            area = uniform(rng, 3) * (facing_x + facing_y + facing_z)
            side = math.copysign(1.0, uniform(rng, 4) - 0.5)
            if area < facing_x:
                p, normal = Vec(0.5 * side, p.y, p.z), Vec(side, 0.0, 0.0)
            elif area < facing_x + facing_z:
                p, normal = Vec(p.x, p.y, 0.5 * side), Vec(0.0, 0.0, side)
            else:
                p, normal = Vec(p.x, 0.5 * side, p.z), Vec(0.0, side, 0.0)
        settle(pool, litter, k, Vec(p.x * size.x, p.y * size.y, p.z * size.z), normal)


@declare
class Point(SimpleShape):
    """One point."""

    type = "point"
    kernels = (place_in_box,)

    def place(self, pool: Table32, litter: Litter) -> None:
        place_in_box(pool, litter, ZERO, False)

    def reach(self, clock: float) -> float:
        return 0.0


@declare
class LineShape(SimpleShape):
    """A line along X."""

    type = "line"
    kernels = (place_in_box,)
    length: Number = param(1.0, "End to end", unit="m", limits=NOT_NEGATIVE, slider=(0, 20))

    def place(self, pool: Table32, litter: Litter) -> None:
        place_in_box(pool, litter, Vec(self.length, 0.0, 0.0), False)

    def outline(self) -> Array:
        return outlines.box((self.length, 0, 0))

    def reach(self, clock: float) -> float:
        return self.length / 2


@declare
class BoxShape(SimpleShape):
    """A box."""

    type = "box"
    kernels = (place_in_box,)
    size: Vector = param(
        (1.0, 1.0, 1.0), "Its sides", unit="m", limits=NOT_NEGATIVE, slider=(0, 20)
    )
    surface: Switch = param(False, SURFACE_HELP)

    def place(self, pool: Table32, litter: Litter) -> None:
        place_in_box(pool, litter, Vec(*self.size), self.surface)

    def outline(self) -> Array:
        return outlines.box(self.size)

    def reach(self, clock: float) -> float:
        return math.hypot(*self.size) / 2
