"""A disc and a ring, in the XZ plane."""

import math

from sandbox.compute.arrays import Array, Table32
from sandbox.compute.jit import inline, kernel
from sandbox.geometry import outlines
from sandbox.maths.random import on_circle, uniform
from sandbox.maths.vec import UP, Vec
from sandbox.schema.declarations import NOT_NEGATIVE, POSITIVE, declare, param
from sandbox.schema.values import Integer, Number, Switch
from sandbox.systems.emitters.shapes.shape import Litter, SimpleShape, rng_of, settle


@inline
def _outer(band: Vec, clock: float) -> float:
    """A band is its middle radius, its width, and the growth of its radius."""
    return max(band.x + band.z * max(clock, 0.0), 0.0) + band.y / 2


@kernel
def place_in_band(pool: Table32, litter: Litter, band: Vec, spokes: int, globe: float) -> None:
    for k in range(litter.size):
        rng = rng_of(litter, k)
        outer = _outer(band, litter.clock + k * litter.spacing)
        inner = max(outer - band.y, 0.0)
        radius = math.sqrt(inner**2 + (outer**2 - inner**2) * uniform(rng, 0))
        out = on_circle(rng, 1)
        if spokes:
            angle = math.tau * ((litter.first_id + k) % spokes) / spokes
            out = Vec(math.cos(angle), 0.0, math.sin(angle))
        if globe:
            normal = UP * math.cos(radius / globe) + out * math.sin(radius / globe)
            settle(pool, litter, k, normal * globe, normal)
        else:
            settle(pool, litter, k, out * radius, UP)


@declare
class Disc(SimpleShape):
    """A level disc."""

    type = "disc"
    kernels = (place_in_band,)
    radius: Number = param(1.0, "Of the disc", unit="m", limits=NOT_NEGATIVE, slider=(0, 10))
    surface: Switch = param(False, "Only on the rim")

    def place(self, pool: Table32, litter: Litter) -> None:
        width = 0.0 if self.surface else self.radius
        place_in_band(pool, litter, Vec(self.radius - width / 2, width, 0.0), 0, 0.0)

    def outline(self) -> Array:
        return outlines.circle(self.radius)

    def reach(self, clock: float) -> float:
        return self.radius


@declare
class Ring(SimpleShape):
    """A level ring, which can spread like a ripple, over a plane or over a globe."""

    type = "ring"
    kernels = (place_in_band,)
    radius: Number = param(1.0, "At the start", unit="m", limits=NOT_NEGATIVE, slider=(0, 10))
    width: Number = param(0.0, "Of the band", unit="m", limits=NOT_NEGATIVE, slider=(0, 5))
    growth: Number = param(0.0, "Of the radius", unit="m/s", slider=(0, 10), advanced=True)
    spokes: Integer | None = param(
        None,
        "Take turns among this many even places",
        limits=(1, 1e9),
        slider=(1, 64),
        advanced=True,
    )
    globe: Number | None = param(
        None,
        "Wrap it on a sphere of this radius, measured from the top",
        unit="m",
        limits=POSITIVE,
        slider=(1, 50),
        advanced=True,
    )

    def place(self, pool: Table32, litter: Litter) -> None:
        band = Vec(self.radius, self.width, self.growth)
        place_in_band(pool, litter, band, self.spokes or 0, self.globe or 0.0)

    def outline(self) -> Array:
        return outlines.circle(self.radius)

    def reach(self, clock: float) -> float:
        return self.globe or _outer(Vec(self.radius, self.width, self.growth), clock)
