import math

from sandbox.compute.arrays import Array, Table
from sandbox.compute.jit import kernel
from sandbox.forces.force import Force, Sample, add_pull
from sandbox.geometry import outlines
from sandbox.maths.vec import Vec, cast, dot, load
from sandbox.schema.declarations import NOT_NEGATIVE, declare, param
from sandbox.schema.motion import Placed
from sandbox.schema.values import Number

_LEAST_SOFTENING = 1e-4  # m. The centre itself must be finite.


@kernel
def attract(field: Table, position: Table, centre: Vec, strength: float, softening: float) -> None:
    real = field.dtype.type
    middle = cast(centre, real)
    core = real(max(softening, _LEAST_SOFTENING) ** 2)
    for i in range(field.shape[1]):
        toward = middle - load(position, 0, i)
        square = dot(toward, toward) + core
        add_pull(field, i, toward * (real(strength) / (square * math.sqrt(square))))


@declare
class Attractor(Placed, Force):
    """A softened inverse square: a = strength r / (r² + softening²)^1.5."""

    type = "attractor"
    kernels = (attract,)
    strength: Number = param(20.0, "Negative repels", unit="m³/s²", slider=(-200, 200))
    softening: Number = param(
        0.25, "The size of its gentle core", unit="m", limits=NOT_NEGATIVE, slider=(0, 5)
    )

    def add_to(self, field: Table, sample: Sample) -> None:
        attract(field, sample.position, self.centre(sample.time), self.strength, self.softening)

    def outline(self) -> Array:
        return outlines.sphere(self.softening)

    def potential(self, sample: Sample) -> Array:
        apart = sample.position.T - self.centre(sample.time)
        square = (apart**2).sum(axis=1) + max(self.softening, _LEAST_SOFTENING) ** 2
        depth: Array = -self.strength / square**0.5
        return depth
