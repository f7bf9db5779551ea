import math
from typing import Annotated

from numpy.typing import ArrayLike

from sandbox.compute.arrays import Table
from sandbox.forces.flows import FLOWS, Flow, UniformFlow
from sandbox.forces.force import Force, Sample, add_drag
from sandbox.schema.declarations import NOT_NEGATIVE, declare, param
from sandbox.schema.values import Number


@declare
class Stokes(Force):
    """Drag on a small sphere in a flow: F = 6π viscosity radius (flow - v). It needs a radius."""

    type = "stokes"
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

    def add_to(self, field: Table, sample: Sample) -> None:
        rate = 6 * math.pi * self.viscosity * sample.matter.radius / sample.matter.mass
        add_drag(field, rate, self.wind_at(sample))

    def wind_at(self, sample: Sample) -> ArrayLike:
        return self.flow.velocity_at(sample.position, sample.time)
