import math

from sandbox.compute.arrays import Array, Table32
from sandbox.compute.jit import kernel
from sandbox.geometry import outlines
from sandbox.maths.random import on_circle, uniform
from sandbox.maths.vec import UP, unit
from sandbox.schema.declarations import NOT_NEGATIVE, declare, param
from sandbox.schema.values import Number, Switch
from sandbox.systems.emitters.shapes.shape import SURFACE_HELP, Litter, SimpleShape, rng_of, settle


@kernel
def place_in_cone(
    pool: Table32, litter: Litter, radius: float, height: float, surface: bool
) -> None:
    for k in range(litter.size):
        rng = rng_of(litter, k)
        # Area grows with the square of the height, and volume with its cube.
        up, across = max(uniform(rng, 0), uniform(rng, 1)), 1.0
        if not surface:
            up, across = max(up, uniform(rng, 2)), math.sqrt(uniform(rng, 3))
        out = on_circle(rng, 4)
        offset = (UP * height + out * (radius * across)) * up
        settle(pool, litter, k, offset, unit(out * height - UP * radius))


@declare
class Cone(SimpleShape):
    """A cone that opens upward from its tip. Its surface is the slanted side."""

    type = "cone"
    kernels = (place_in_cone,)
    radius: Number = param(0.5, "Of its mouth", unit="m", limits=NOT_NEGATIVE, slider=(0, 10))
    height: Number = param(1.0, "From tip to mouth", unit="m", limits=NOT_NEGATIVE, slider=(0, 20))
    surface: Switch = param(False, SURFACE_HELP)

    def place(self, pool: Table32, litter: Litter) -> None:
        place_in_cone(pool, litter, self.radius, self.height, self.surface)

    def outline(self) -> Array:
        return outlines.cone(self.radius, self.height)

    def reach(self, clock: float) -> float:
        return math.hypot(self.radius, self.height)
