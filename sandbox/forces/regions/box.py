from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.compute.jit import inline
from sandbox.forces.regions.region import Region, fade_out, region_kernel
from sandbox.geometry import outlines
from sandbox.maths import rotations
from sandbox.maths.vec import Vec, dot, length
from sandbox.schema.declarations import NOT_NEGATIVE, declare, param
from sandbox.schema.values import Vector


class BoxRegionParams(NamedTuple):
    centre: Vec  # m
    half_size: Vec  # m
    inverse_falloff: float  # 1/m
    x: Vec  # Its own axes.
    y: Vec
    z: Vec


@inline
def box_weight(params: BoxRegionParams, position: Vec, real: Any) -> float:
    offset = position - params.centre
    own = Vec(dot(offset, params.x), dot(offset, params.y), dot(offset, params.z))
    excess = Vec(abs(own.x), abs(own.y), abs(own.z)) - params.half_size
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
    rotation: Vector = param((0.0, 0.0, 0.0), rotations.HELP, unit="°", slider=(-180, 180))

    def parameters(self, time: float) -> BoxRegionParams:
        half_size = Vec(*self.size) * 0.5
        return BoxRegionParams(self.centre(time), half_size, self.inverse_falloff, *self._axes)

    def outline(self) -> Array:
        turned: Array = outlines.box(self.size) @ np.array(self._axes)
        return turned

    @cached_property
    def _axes(self) -> tuple[Vec, ...]:
        return tuple(map(Vec.of, rotations.from_angles(self.rotation).T))
