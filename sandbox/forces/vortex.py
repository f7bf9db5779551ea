from typing import Any, NamedTuple

from sandbox.compute.arrays import Array
from sandbox.compute.jit import inline
from sandbox.forces.force import Interval
from sandbox.forces.particle import FieldValue, Particle
from sandbox.forces.per_particle import PerParticleForce, force_kernel
from sandbox.geometry import outlines
from sandbox.maths.vec import Vec, cross, dot, unit
from sandbox.schema.declarations import POSITIVE, declare, param
from sandbox.schema.motion import Placed
from sandbox.schema.values import Direction, Number


class VortexParams(NamedTuple):
    centre: Vec  # m
    axis: Vec  # Of length 1.
    strength: float  # m/s²
    suction: float  # m/s²
    lift: float  # m/s²
    radius: float  # m
    flare: float


@inline
def vortex(params: VortexParams, particle: Particle, real: Any) -> FieldValue:
    offset = particle.position - params.centre
    height = dot(offset, params.axis)
    radial = offset - params.axis * height
    core = params.radius + params.flare * max(height, real(0))
    falloff = core / (core * core + dot(radial, radial))
    swirl = cross(params.axis, radial) * params.strength - radial * params.suction
    lift = params.axis * (params.lift * core * falloff)
    return FieldValue(swirl * (real(2) * falloff) + lift, 0.0)


@declare
class Vortex(Placed, PerParticleForce):
    """A swirl around an axis, strongest at the radius of its core and falling as 1/r beyond."""

    type = "vortex"
    function = staticmethod(vortex)
    kernels = (force_kernel(vortex),)
    strength: Number = param(10.0, "Anticlockwise about the axis", unit="m/s²", slider=(-100, 100))
    suction: Number = param(0.0, "Toward the axis", unit="m/s²", slider=(-100, 100))
    lift: Number = param(0.0, "Along the axis, inside the core", unit="m/s²", slider=(-100, 100))
    radius: Number = param(1.0, "Of the core", unit="m", limits=POSITIVE, slider=(0.1, 20))
    flare: Number = param(0.0, "The core's growth along the axis", limits=(0, 100), slider=(0, 1))
    axis: Direction = param((0.0, 1.0, 0.0), "What it turns about", slider=(-1, 1), advanced=True)

    def outline(self) -> Array:
        return outlines.circle(self.radius)

    def parameters(self, time: float, during: Interval) -> VortexParams:
        centre, axis = self.centre(time), unit(Vec(*self.axis))
        return VortexParams(
            centre, axis, self.strength, self.suction, self.lift, self.radius, self.flare
        )
