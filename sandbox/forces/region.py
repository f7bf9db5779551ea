"""Regions that confine a force, with a soft edge."""

import math
from abc import ABC, abstractmethod

from sandbox.compute.arrays import Array, Table
from sandbox.compute.jit import kernel
from sandbox.geometry import outlines
from sandbox.maths.vec import ZERO, Vec, cast, load
from sandbox.schema.declarations import NOT_NEGATIVE, Kind, Kinds, declare, param
from sandbox.schema.motion import Placed
from sandbox.schema.values import Number, Vector


@kernel
def add_within(
    field: Table, part: Table, position: Table, centre: Vec, box: Vec, radius: float, falloff: float
) -> None:
    real = field.dtype.type
    middle, half, zero = cast(centre, real), cast(box, real) * 0.5, real(0)
    per_metre = real(1 / max(falloff, 1e-20))
    for i in range(field.shape[1]):
        p = load(position, 0, i) - middle
        x, y, z = abs(p.x) - half.x, abs(p.y) - half.y, abs(p.z) - half.z
        outside = math.sqrt(max(x, zero) ** 2 + max(y, zero) ** 2 + max(z, zero) ** 2)
        t = min(max((outside - real(radius)) * per_metre, zero), real(1))
        weight = real(1) - t * t * (real(3) - real(2) * t)
        for row in range(4):
            field[row, i] += part[row, i] * weight


@declare
class Region(Kind, Placed, ABC):
    kernels = (add_within,)
    falloff: Number = param(
        0.0, "How far outside it the force fades out", unit="m", limits=NOT_NEGATIVE, slider=(0, 10)
    )

    @abstractmethod
    def rounded_box(self) -> tuple[Vec, float]:
        """The region as all points within a radius of a box: (size, radius)."""

    def outline(self) -> Array:
        size, radius = self.rounded_box()
        return outlines.sphere(radius) if radius else outlines.box(size)

    def confine(self, field: Table, part: Table, position: Table, time: float) -> None:
        """Add as much of `part` to `field` as reaches each position."""
        add_within(field, part, position, self.centre(time), *self.rounded_box(), self.falloff)


@declare
class SphereRegion(Region):
    type = "sphere"
    radius: Number = param(2.0, "Of full strength", unit="m", limits=NOT_NEGATIVE, slider=(0, 20))

    def rounded_box(self) -> tuple[Vec, float]:
        return ZERO, self.radius


@declare
class BoxRegion(Region):
    type = "box"
    size: Vector = param(
        (4.0, 4.0, 4.0), "Of full strength", unit="m", limits=NOT_NEGATIVE, slider=(0, 40)
    )

    def rounded_box(self) -> tuple[Vec, float]:
        return Vec(*self.size), 0.0


REGIONS = Kinds(SphereRegion, BoxRegion)
