import math
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike

from sandbox.forces.flows import FLOWS
from sandbox.forces.flows.flow import Flow
from sandbox.forces.flows.uniform import UniformFlow
from sandbox.forces.force import RATE, Interval, Matter, Sample
from sandbox.forces.particle import ForceFunction
from sandbox.forces.per_particle import PerParticleForce, add_varying
from sandbox.schema.declarations import NOT_NEGATIVE, declare, param
from sandbox.schema.values import Number


@declare
class Stokes(PerParticleForce):
    """Drag on a small sphere in a flow: F = 6π viscosity radius (flow - v). It needs a radius."""

    type = "stokes"
    is_ambient = True
    viscosity: Number = param(
        1.81e-5,
        "Air is 1.81e-5, and water 1e-3",
        unit="Pa·s",
        limits=NOT_NEGATIVE,
        slider=(1e-6, 100),
        logarithmic=True,
    )
    flow: Annotated[Flow, FLOWS] = param(UniformFlow(), "The fluid's velocity from place to place")

    @property
    def uniform(self) -> bool:
        return self.flow.uniform

    @property
    def function(self) -> ForceFunction:
        return self.flow.function

    def parameters(self, time: float, during: Interval) -> tuple[Any, ...]:
        return self.flow.parameters(6 * math.pi * self.viscosity, time)

    def wind_at(self, sample: Sample) -> ArrayLike:
        if isinstance(self.flow, UniformFlow):
            return self.flow.velocity
        # At a drag rate of 1/s, the acceleration equals the flow's velocity.
        params = self.flow.parameters(friction=1.0, time=sample.time)
        unit_sample = sample._replace(matter=Matter(mass=1.0, radius=1.0, charge=0.0))
        field = np.zeros((4, len(sample.age)), sample.position.dtype)
        add_varying(field, self.function, params, unit_sample)
        return field[:RATE]
