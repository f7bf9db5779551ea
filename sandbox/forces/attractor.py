import math
from typing import Any, NamedTuple

from sandbox.compute.arrays import Array
from sandbox.compute.jit import inline
from sandbox.forces.force import Interval, Sample
from sandbox.forces.particle import FieldValue, Particle
from sandbox.forces.per_particle import PerParticleForce, force_kernel
from sandbox.geometry import outlines
from sandbox.maths.vec import Vec, dot
from sandbox.schema.declarations import NOT_NEGATIVE, declare, param
from sandbox.schema.motion import Placed
from sandbox.schema.values import Number, Switch

_MIN_SOFTENING = 1e-4  # m. It keeps the force finite at the centre.


class AttractorParams(NamedTuple):
    centre: Vec  # m
    strength: float  # m³/s²
    softening_squared: float  # m²


@inline
def attractor(params: AttractorParams, particle: Particle, real: Any) -> FieldValue:
    toward = params.centre - particle.position
    square = dot(toward, toward) + params.softening_squared
    return FieldValue(toward * (params.strength / (square * math.sqrt(square))), 0.0)


@declare
class Attractor(Placed, PerParticleForce):
    """A softened inverse square: a = strength r / (r² + softening²)^1.5."""

    type = "attractor"
    is_radial = True
    function = staticmethod(attractor)
    kernels = (force_kernel(attractor),)
    strength: Number = param(20.0, "Negative repels", unit="m³/s²", slider=(-200, 200))
    softening: Number = param(
        0.25, "The size of its gentle core", unit="m", limits=NOT_NEGATIVE, slider=(0, 5)
    )
    ferrous_only: Switch = param(False, "A magnet: it pulls only what is `ferrous`", advanced=True)

    def parameters(self, time: float, during: Interval) -> AttractorParams:
        softening = max(self.softening, _MIN_SOFTENING)
        return AttractorParams(self.centre(time), self.strength, softening**2)

    def outline(self) -> Array:
        return outlines.sphere(self.softening)

    def potential(self, sample: Sample) -> Array:
        offset = sample.position.T - self.centre(sample.time)
        square = (offset**2).sum(axis=1) + max(self.softening, _MIN_SOFTENING) ** 2
        potential: Array = -self.strength / square**0.5
        return potential
