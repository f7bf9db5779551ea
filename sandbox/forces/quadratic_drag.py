import numpy as np

from sandbox.compute.arrays import Row, Table
from sandbox.compute.jit import kernel
from sandbox.forces.force import FASTEST_RATE, RATE, Sample, add_pull
from sandbox.forces.wind import Windy
from sandbox.maths.vec import Vec, cast, length, load
from sandbox.schema.declarations import NOT_NEGATIVE, declare, param
from sandbox.schema.values import Number


@kernel
def resist(field: Table, velocity: Table, wind: Vec, per_metre: Row) -> None:
    # The tangent of -c |u| u at this velocity, not its secant. The force is the same, but the step
    # then closes in on the terminal speed as Newton's method does, and cannot ring around it.
    real = field.dtype.type
    air = cast(wind, real)
    for i in range(field.shape[1]):
        v = load(velocity, 0, i)
        rate = min(per_metre[i] * length(v - air), real(FASTEST_RATE))
        field[RATE, i] += real(2) * rate
        add_pull(field, i, (v + air) * rate)


@declare
class QuadraticDrag(Windy):
    """Air resistance at speed: dv/dt = -(rate + coefficient / mass) |u| u, where u = v - wind."""

    type = "quadratic_drag"
    kernels = (resist,)
    rate: Number = param(
        0.0, "Drag that is the same for any mass", unit="1/m", limits=NOT_NEGATIVE, slider=(0, 2)
    )
    coefficient: Number = param(
        0.0, "½ density · Cd · area", unit="kg/m", limits=NOT_NEGATIVE, slider=(0, 2)
    )

    def add_to(self, field: Table, sample: Sample) -> None:
        per_metre = np.minimum(self.rate + self.coefficient / sample.matter.mass, FASTEST_RATE)
        velocity = np.ascontiguousarray(sample.velocity)
        resist(field, velocity, Vec(*self.wind), np.full_like(sample.age, per_metre))
