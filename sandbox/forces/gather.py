from functools import cached_property
from typing import Annotated, Any, NamedTuple

import numpy as np

from sandbox.compute.arrays import Array, Table32
from sandbox.compute.jit import inline
from sandbox.forces.force import Interval
from sandbox.forces.particle import FieldValue, Particle
from sandbox.forces.per_particle import PerParticleForce, force_kernel
from sandbox.geometry.figures.kinds import FIGURES, BaseFigure, TextFigure
from sandbox.geometry.figures.places import place_of
from sandbox.maths import rotations
from sandbox.maths.vec import Vec
from sandbox.schema.declarations import LARGEST, NOT_NEGATIVE, declare, param
from sandbox.schema.motion import Placed
from sandbox.schema.values import Number, Vector


class GatherParams(NamedTuple):
    places: Table32  # A figure's.
    centre: Vec  # m
    velocity: Vec  # m/s, of the centre
    x: Vec  # m: the edges of one of the figure's cells
    y: Vec
    z: Vec
    stiffness: float  # 1/s²
    drag_rate: float  # 1/s
    from_age: float  # s
    until_age: float  # s


@inline
def gather(params: GatherParams, particle: Particle, real: Any) -> FieldValue:
    place = place_of(params.places, particle.id, real)
    goal = params.centre + params.x * place.x + params.y * place.y + params.z * place.z
    pull = (goal - particle.position) * params.stiffness + params.velocity * params.drag_rate
    is_held = params.from_age <= particle.age and particle.age < params.until_age
    share = real(1) if is_held else real(0)
    return FieldValue(pull * share, params.drag_rate * share)


@declare
class Gather(Placed, PerParticleForce):
    """A damped spring from each particle to a place of its own in a shape, chosen by its id."""

    type = "gather"
    function = staticmethod(gather)
    kernels = (force_kernel(gather),)
    shape: Annotated[BaseFigure, FIGURES] = param(TextFigure(), "What the particles form")
    rotation: Vector = param((0.0, 0.0, 0.0), rotations.HELP, unit="°", slider=(-180, 180))
    rate: Number = param(
        4.0,
        "They arrive in about 6 / rate seconds; 0 lets go. It stops at the step rate",
        unit="1/s",
        limits=NOT_NEGATIVE,
        slider=(0, 20),
    )
    damping: Number = param(
        1.0, "Under 1 they overshoot, and over 1 they creep", limits=(0, 100), slider=(0, 2)
    )
    from_age: Number = param(
        0.0, "Younger particles fly free", unit="s", limits=NOT_NEGATIVE, slider=(0, 10)
    )
    until_age: Number | None = param(
        None, "Older particles fly free", unit="s", limits=NOT_NEGATIVE, slider=(0, 10)
    )

    @property
    def stirs_gases(self) -> bool:
        return False

    def parameters(self, time: float, during: Interval) -> GatherParams | None:
        if not self.rate:
            return None
        # A spring that is faster than the step would blow up.
        rate = min(self.rate, 1 / (during[1] - during[0] or 1 / LARGEST))
        centre, velocity = map(Vec.of, self.path(time))
        ages = self.from_age, LARGEST if self.until_age is None else self.until_age
        spring = rate * rate, 2 * self.damping * rate
        return GatherParams(
            self.shape.figure.places, centre, velocity, *self._edges, *spring, *ages
        )

    def outline(self) -> Array:
        return self.shape.outline()

    @cached_property
    def _edges(self) -> tuple[Vec, Vec, Vec]:
        x, y, z = (rotations.from_angles(self.rotation) * np.array(self.shape.cell)).T
        return Vec.of(x), Vec.of(y), Vec.of(z)
