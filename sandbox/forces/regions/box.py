from typing import Any, NamedTuple

from sandbox.compute.arrays import Array
from sandbox.compute.jit import inline
from sandbox.forces.regions.region import Region, fade_out, region_kernel
from sandbox.geometry import outlines
from sandbox.maths.vec import Vec, length
from sandbox.schema.declarations import NOT_NEGATIVE, declare, param
from sandbox.schema.values import Vector


class BoxRegionParams(NamedTuple):
    centre: Vec  # m
    half_size: Vec  # m
    inverse_falloff: float  # 1/m


@inline
def box_weight(params: BoxRegionParams, position: Vec, real: Any) -> float:
    offset = position - params.centre
    excess = Vec(abs(offset.x), abs(offset.y), abs(offset.z)) - params.half_size
    outside = Vec(max(excess.x, real(0)), max(excess.y, real(0)), max(excess.z, real(0)))
    return fade_out(length(outside), params.inverse_falloff, real)


@declare
class BoxRegion(Region):
    type = "box"
    function = staticmethod(box_weight)
    kernels = (region_kernel(box_weight),)
    size: Vector = param(
        (4.0, 4.0, 4.0), "Of full strength", unit="m", limits=NOT_NEGATIVE, slider=(0, 40)
    )

    def parameters(self, time: float) -> BoxRegionParams:
        return BoxRegionParams(self.centre(time), Vec(*self.size) * 0.5, self.inverse_falloff)

    def outline(self) -> Array:
        return outlines.box(self.size)
