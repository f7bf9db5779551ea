import math

from sandbox.core.arrays import Table
from sandbox.core.declarations import NOT_NEGATIVE, declare, param
from sandbox.core.jit import kernel
from sandbox.core.motion import Placed
from sandbox.core.values import Number
from sandbox.core.vec import Vec, cast, dot, load
from sandbox.forces.force import Force, Sample, add_pull


@kernel
def attract(field: Table, position: Table, centre: Vec, strength: float, softening: float) -> None:
    real = field.dtype.type
    middle = cast(centre, real)
    core = real(max(softening, 1e-4) ** 2)  # Never quite 0: the centre itself must be finite.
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
