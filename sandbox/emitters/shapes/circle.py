"""A disc and a ring, in the XZ plane."""

import math

from sandbox.core.arrays import Table32
from sandbox.core.declarations import NOT_NEGATIVE, POSITIVE, declare, param
from sandbox.core.jit import kernel
from sandbox.core.random import on_circle, uniform
from sandbox.core.values import Integer, Number, Switch
from sandbox.core.vec import UP, Vec
from sandbox.emitters.shapes.shape import Litter, SimpleShape, dice_of, settle


@kernel
def place_in_band(
    pool: Table32, litter: Litter, inner: float, outer: float, spokes: int, globe: float
) -> None:
    for k in range(litter.size):
        dice = dice_of(litter, k)
        radius = math.sqrt(inner**2 + (outer**2 - inner**2) * uniform(dice, 0))
        out = on_circle(dice, 1)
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

    def place(self, pool: Table32, litter: Litter, clock: float) -> None:
        place_in_band(pool, litter, self.radius * self.surface, self.radius, 0, 0.0)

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

    def place(self, pool: Table32, litter: Litter, clock: float) -> None:
        outer = self._outer(clock)
        inner = max(outer - self.width, 0.0)
        place_in_band(pool, litter, inner, outer, self.spokes or 0, self.globe or 0.0)

    def reach(self, clock: float) -> float:
        return self.globe or self._outer(clock)

    def _outer(self, clock: float) -> float:
        return max(self.radius + self.growth * max(clock, 0.0), 0.0) + self.width / 2
