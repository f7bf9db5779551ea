import numpy as np

from sandbox.compute.arrays import Array, Table
from sandbox.forces.force import RATE, Force, Sample
from sandbox.schema.declarations import declare, param
from sandbox.schema.values import Vector


@declare
class Gravity(Force):
    """The same acceleration for everything."""

    type = "gravity"
    uniform = True
    acceleration: Vector = param((0.0, -9.81, 0.0), "Free fall", unit="m/s²", slider=(-30, 30))

    def add_to(self, field: Table, sample: Sample) -> None:
        field[:RATE] += np.array(self.acceleration, field.dtype)[:, None]

    def potential(self, sample: Sample) -> Array:
        heights: Array = -np.array(self.acceleration) @ sample.position
        return heights
