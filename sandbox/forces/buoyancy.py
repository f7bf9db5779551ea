from typing import Any, NamedTuple

from sandbox.compute.jit import inline
from sandbox.forces.force import Interval
from sandbox.forces.particle import FieldValue, Particle
from sandbox.forces.per_particle import PerParticleForce, force_kernel
from sandbox.maths.exponential import exp
from sandbox.maths.vec import Vec
from sandbox.schema.declarations import POSITIVE, declare, param
from sandbox.schema.values import Number


class BuoyancyParams(NamedTuple):
    strength: float  # m/s²
    cooling_rate: float  # 1/s


@inline
def buoyancy(params: BuoyancyParams, particle: Particle, real: Any) -> FieldValue:
    lift = params.strength * exp(-particle.age * params.cooling_rate)
    return FieldValue(Vec(real(0), lift, real(0)), 0.0)


@declare
class Buoyancy(PerParticleForce):
    """The lift of hot gas, which fades as it cools: a = strength exp(-age / cooling), upward."""

    type = "buoyancy"
    is_ambient = True
    function = staticmethod(buoyancy)
    kernels = (force_kernel(buoyancy),)
    strength: Number = param(6.0, "At birth", unit="m/s²", slider=(-30, 30))
    cooling: Number = param(2.0, "Time to fall to 37%", unit="s", limits=POSITIVE, slider=(0.1, 20))

    def parameters(self, time: float, during: Interval) -> BuoyancyParams:
        return BuoyancyParams(self.strength, 1 / self.cooling)
