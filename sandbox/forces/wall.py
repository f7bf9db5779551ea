from typing import Any, NamedTuple

from sandbox.compute.arrays import Array
from sandbox.compute.jit import inline
from sandbox.forces.force import Interval
from sandbox.forces.particle import FieldValue, Particle
from sandbox.forces.per_particle import PerParticleForce, force_kernel
from sandbox.geometry import outlines
from sandbox.maths.vec import Vec, dot, unit
from sandbox.schema.declarations import NOT_NEGATIVE, POSITIVE, declare, param
from sandbox.schema.motion import Placed
from sandbox.schema.values import Direction, Number


class WallParams(NamedTuple):
    point: Vec  # m
    normal: Vec  # Of length 1.
    strength: float  # m/s²
    reach: float  # m


@inline
def wall(params: WallParams, particle: Particle, real: Any) -> FieldValue:
    depth = real(1) - dot(particle.position - params.point, params.normal) / params.reach
    return FieldValue(params.normal * (params.strength * min(max(depth, real(0)), real(1))), 0.0)


@declare
class Wall(Placed, PerParticleForce):
    """A soft plane. Its push rises evenly from nothing at `reach` to `strength` at the plane."""

    type = "wall"
    is_ambient = True
    function = staticmethod(wall)
    kernels = (force_kernel(wall),)
    normal: Direction = param((0.0, 1.0, 0.0), "The way it pushes", slider=(-1, 1))
    strength: Number = param(
        50.0, "At the plane and behind it", unit="m/s²", limits=NOT_NEGATIVE, slider=(0, 300)
    )
    reach: Number = param(1.0, "How far it is felt", unit="m", limits=POSITIVE, slider=(0.05, 10))

    def outline(self) -> Array:
        return outlines.box((6 * self.reach, self.reach, 6 * self.reach)) + Vec(
            0, self.reach / 2, 0
        )

    def parameters(self, time: float, during: Interval) -> WallParams:
        return WallParams(self.centre(time), unit(Vec(*self.normal)), self.strength, self.reach)
