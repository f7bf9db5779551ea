import math
from typing import Any, NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.compute.jit import inline
from sandbox.forces.force import Interval, Sample
from sandbox.forces.particle import FieldValue, Particle
from sandbox.forces.per_particle import PerParticleForce, force_kernel
from sandbox.maths.vec import Vec
from sandbox.schema.declarations import NOT_NEGATIVE, declare, param
from sandbox.schema.values import Number, Vector

_MOST_PER_KILOGRAM = 1e18  # C/kg. Any more could overflow float32. An electron has 2e11.


class ElectricParams(NamedTuple):
    field: Vec  # V/m


@inline
def electric(params: ElectricParams, particle: Particle, real: Any) -> FieldValue:
    most = real(_MOST_PER_KILOGRAM)  # Outside kernels, the charge and the mass may be arrays.
    per_kilogram = np.minimum(np.maximum(particle.charge / particle.mass, -most), most)
    return FieldValue(params.field * per_kilogram, 0.0)


@declare
class Electric(PerParticleForce):
    """F = q E, on whatever has a `charge`. With a `region`, it is the gap between two plates."""

    type = "electric"
    function = staticmethod(electric)
    kernels = (force_kernel(electric),)
    field: Vector = param((1.0, 0.0, 0.0), "E, or its peak", unit="V/m", slider=(-10, 10))
    frequency: Number = param(
        0.0,
        "It is field × cos(2π frequency t + phase); 0 is steady",
        unit="1/s",
        limits=NOT_NEGATIVE,
        slider=(0, 5),
    )
    phase: Number = param(0.0, "Where in the cycle it starts", unit="°", slider=(0, 360))

    @property
    def uniform(self) -> bool:
        return not self.frequency

    def parameters(self, time: float, during: Interval) -> ElectricParams:
        angle = math.tau * self.frequency * time + math.radians(self.phase)
        return ElectricParams(Vec(*self.field) * math.cos(angle))

    def potential(self, sample: Sample) -> Array | None:
        if self.frequency:
            return None
        volts = -np.array(self.parameters(0.0, sample.during).field) @ sample.position
        potential: Array = volts * sample.matter.charge / sample.matter.mass
        return potential
