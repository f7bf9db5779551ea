from sandbox.compute.arrays import Array, Table
from sandbox.compute.jit import kernel
from sandbox.forces.force import Force, Sample, add_pull
from sandbox.geometry import outlines
from sandbox.maths.vec import Vec, cast, cross, dot, load, unit
from sandbox.schema.declarations import POSITIVE, declare, param
from sandbox.schema.motion import Placed
from sandbox.schema.values import Direction, Number


@kernel
def swirl(
    field: Table, position: Table, centre: Vec, axis: Vec, pulls: Vec, radius: float, flare: float
) -> None:
    real = field.dtype.type
    middle, up = cast(centre, real), cast(axis, real)
    around, inward, along = cast(pulls, real)
    for i in range(field.shape[1]):
        offset = load(position, 0, i) - middle
        height = dot(offset, up)
        out = offset - up * height
        core = real(radius) + real(flare) * max(height, real(0))
        nearness = core / (core * core + dot(out, out))
        turning = (cross(up, out) * around - out * inward) * (real(2) * nearness)
        add_pull(field, i, turning + up * (along * core * nearness))


@declare
class Vortex(Placed, Force):
    """A swirl around an axis, strongest at the radius of its core and falling as 1/r beyond."""

    type = "vortex"
    kernels = (swirl,)
    strength: Number = param(10.0, "Anticlockwise about the axis", unit="m/s²", slider=(-100, 100))
    suction: Number = param(0.0, "Toward the axis", unit="m/s²", slider=(-100, 100))
    lift: Number = param(0.0, "Along the axis, inside the core", unit="m/s²", slider=(-100, 100))
    radius: Number = param(1.0, "Of the core", unit="m", limits=POSITIVE, slider=(0.1, 20))
    flare: Number = param(0.0, "The core's growth along the axis", limits=(0, 100), slider=(0, 1))
    axis: Direction = param((0.0, 1.0, 0.0), "What it turns about", slider=(-1, 1), advanced=True)

    def outline(self) -> Array:
        return outlines.circle(self.radius)

    def add_to(self, field: Table, sample: Sample) -> None:
        centre, axis = self.centre(sample.time), unit(Vec(*self.axis))
        pulls = Vec(self.strength, self.suction, self.lift)
        swirl(field, sample.position, centre, axis, pulls, self.radius, self.flare)
