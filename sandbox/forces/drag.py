from typing import Any, NamedTuple

from sandbox.compute.jit import inline
from sandbox.forces.force import Interval
from sandbox.forces.particle import FieldValue, Particle, linear_drag
from sandbox.forces.wind import Windy
from sandbox.maths.vec import Vec
from sandbox.schema.declarations import NOT_NEGATIVE, declare, param
from sandbox.schema.values import Number


class DragParams(NamedTuple):
    wind: Vec  # m/s
    rate: float  # 1/s
    coefficient: float  # kg/s


@inline
def drag(params: DragParams, particle: Particle, real: Any) -> FieldValue:
    return linear_drag(params.rate + params.coefficient / particle.mass, params.wind, real)


@declare
class Drag(Windy):
    """Viscous drag toward a wind: dv/dt = (rate + coefficient / mass) (wind - v)."""

    type = "drag"
    function = staticmethod(drag)
    uniform = True
    rate: Number = param(
        0.0, "Drag that is the same for any mass", unit="1/s", limits=NOT_NEGATIVE, slider=(0, 5)
    )
    coefficient: Number = param(
        0.0,
        "Drag that light things feel more",
        unit="kg/s",
        limits=NOT_NEGATIVE,
        slider=(0, 5),
        logarithmic=True,
    )

    def parameters(self, time: float, during: Interval) -> DragParams:
        return DragParams(Vec(*self.wind), self.rate, self.coefficient)
