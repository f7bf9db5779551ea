from sandbox.compute.arrays import Array, Table
from sandbox.compute.jit import kernel
from sandbox.forces.force import Force, Sample, add_pull
from sandbox.geometry import outlines
from sandbox.maths.vec import Vec, cast, dot, load, unit
from sandbox.schema.declarations import NOT_NEGATIVE, POSITIVE, declare, param
from sandbox.schema.motion import Placed
from sandbox.schema.values import Direction, Number


@kernel
def repel(
    field: Table, position: Table, point: Vec, normal: Vec, strength: float, reach: float
) -> None:
    real = field.dtype.type
    origin, out = cast(point, real), cast(normal, real)
    for i in range(field.shape[1]):
        depth = real(1) - dot(load(position, 0, i) - origin, out) / real(reach)
        add_pull(field, i, out * (real(strength) * min(max(depth, real(0)), real(1))))


@declare
class Wall(Placed, Force):
    """A soft plane. Its push rises evenly from nothing at `reach` to `strength` at the plane."""

    type = "wall"
    kernels = (repel,)
    normal: Direction = param((0.0, 1.0, 0.0), "The way it pushes", slider=(-1, 1))
    strength: Number = param(
        50.0, "At the plane and behind it", unit="m/s²", limits=NOT_NEGATIVE, slider=(0, 300)
    )
    reach: Number = param(1.0, "How far it is felt", unit="m", limits=POSITIVE, slider=(0.05, 10))

    def outline(self) -> Array:
        return outlines.box((6 * self.reach, self.reach, 6 * self.reach)) + Vec(
            0, self.reach / 2, 0
        )

    def add_to(self, field: Table, sample: Sample) -> None:
        point, normal = self.centre(sample.time), unit(Vec(*self.normal))
        repel(field, sample.position, point, normal, self.strength, self.reach)
