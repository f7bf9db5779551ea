import numpy as np

from sandbox.compute.arrays import Table
from sandbox.forces.force import PULL, Force, Sample
from sandbox.schema.declarations import POSITIVE, declare, param
from sandbox.schema.values import Number


@declare
class Buoyancy(Force):
    """The lift of hot gas, which fades as it cools: a = strength exp(-age / cooling), upward."""

    type = "buoyancy"
    strength: Number = param(6.0, "At birth", unit="m/s²", slider=(-30, 30))
    cooling: Number = param(2.0, "Time to fall to 37%", unit="s", limits=POSITIVE, slider=(0.1, 20))

    def add_to(self, field: Table, sample: Sample) -> None:
        field[PULL + 1] += self.strength * np.exp(sample.age * (-1 / self.cooling))
