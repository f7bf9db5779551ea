from typing import Any, NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.compute.jit import inline
from sandbox.forces.force import Interval, Sample
from sandbox.forces.particle import FieldValue, Particle
from sandbox.forces.per_particle import PerParticleForce
from sandbox.maths.vec import Vec
from sandbox.schema.declarations import declare, param
from sandbox.schema.values import Vector


class GravityParams(NamedTuple):
    acceleration: Vec  # m/s²


@inline
def gravity(params: GravityParams, particle: Particle, real: Any) -> FieldValue:
    return FieldValue(params.acceleration, 0.0)


@declare
class Gravity(PerParticleForce):
    """The same acceleration for everything."""

    type = "gravity"
    is_ambient = True
    function = staticmethod(gravity)
    uniform = True
    acceleration: Vector = param((0.0, -9.81, 0.0), "Free fall", unit="m/s²", slider=(-30, 30))

    def parameters(self, time: float, during: Interval) -> GravityParams:
        return GravityParams(Vec(*self.acceleration))

    def potential(self, sample: Sample) -> Array:
        potential: Array = -np.array(self.acceleration) @ sample.position
        return potential
