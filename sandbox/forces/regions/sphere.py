from typing import Any, NamedTuple

from sandbox.compute.arrays import Array
from sandbox.compute.jit import inline
from sandbox.forces.regions.region import Region, fade_out, region_kernel
from sandbox.geometry import outlines
from sandbox.maths.vec import Vec, length
from sandbox.schema.declarations import NOT_NEGATIVE, declare, param
from sandbox.schema.values import Number


class SphereRegionParams(NamedTuple):
    centre: Vec  # m
    radius: float  # m
    inverse_falloff: float  # 1/m


@inline
def sphere_weight(params: SphereRegionParams, position: Vec, real: Any) -> float:
    distance = length(position - params.centre) - params.radius
    return fade_out(distance, params.inverse_falloff, real)


@declare
class SphereRegion(Region):
    type = "sphere"
    function = staticmethod(sphere_weight)
    kernels = (region_kernel(sphere_weight),)
    radius: Number = param(2.0, "Of full strength", unit="m", limits=NOT_NEGATIVE, slider=(0, 20))

    def parameters(self, time: float) -> SphereRegionParams:
        return SphereRegionParams(self.centre(time), self.radius, self.inverse_falloff)

    def outline(self) -> Array:
        return outlines.sphere(self.radius)
