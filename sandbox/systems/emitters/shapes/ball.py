"""A sphere and its upper half."""

from typing import ClassVar

from sandbox.compute.arrays import Array, Table32
from sandbox.compute.jit import kernel
from sandbox.geometry import outlines
from sandbox.maths.random import in_cone, uniform
from sandbox.schema.declarations import NOT_NEGATIVE, declare, param
from sandbox.schema.values import Number, Switch
from sandbox.systems.emitters.shapes.shape import SURFACE_HELP, Litter, SimpleShape, rng_of, settle


@kernel
def place_in_ball(
    pool: Table32, litter: Litter, radius: float, lowest: float, surface: bool
) -> None:
    for k in range(litter.size):
        rng = rng_of(litter, k)
        normal = in_cone(lowest, rng, 0)
        # The largest of three uniform numbers is distributed as a cube root, and is cheaper.
        share = 1.0 if surface else max(uniform(rng, 2), uniform(rng, 3), uniform(rng, 4))
        settle(pool, litter, k, normal * (radius * share), normal)


@declare
class SphereShape(SimpleShape):
    """A ball."""

    type = "sphere"
    kernels = (place_in_ball,)
    lowest: ClassVar[float] = -1.0
    radius: Number = param(1.0, "Of the ball", unit="m", limits=NOT_NEGATIVE, slider=(0, 10))
    surface: Switch = param(False, SURFACE_HELP)

    def place(self, pool: Table32, litter: Litter) -> None:
        place_in_ball(pool, litter, self.radius, self.lowest, self.surface)

    def outline(self) -> Array:
        return outlines.sphere(self.radius)

    def reach(self, clock: float) -> float:
        return self.radius


@declare
class Hemisphere(SphereShape):
    """The upper half of a ball. Its surface is the dome."""

    type = "hemisphere"
    lowest = 0.0
