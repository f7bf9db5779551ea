from typing import Any, NamedTuple

from sandbox.compute.jit import inline
from sandbox.forces.force import Interval
from sandbox.forces.particle import MAX_DRAG_RATE, FieldValue, Particle
from sandbox.forces.per_particle import force_kernel
from sandbox.forces.wind import Windy
from sandbox.maths.vec import Vec, length
from sandbox.schema.declarations import NOT_NEGATIVE, declare, param
from sandbox.schema.values import Number


class QuadraticDragParams(NamedTuple):
    wind: Vec  # m/s
    rate: float  # 1/m
    coefficient: float  # kg/m


@inline
def quadratic_drag(params: QuadraticDragParams, particle: Particle, real: Any) -> FieldValue:
    per_metre = min(params.rate + params.coefficient / particle.mass, real(MAX_DRAG_RATE))
    rate = min(per_metre * length(particle.velocity - params.wind), real(MAX_DRAG_RATE))
    # Linearised by the tangent of -c |u| u at this velocity, not its secant. The force is the same,
    # but the step then converges on the terminal speed as Newton's method does, with no ringing.
    return FieldValue((particle.velocity + params.wind) * rate, real(2) * rate)


@declare
class QuadraticDrag(Windy):
    """Air resistance at speed: dv/dt = -(rate + coefficient / mass) |u| u, where u = v - wind."""

    type = "quadratic_drag"
    function = staticmethod(quadratic_drag)
    kernels = (force_kernel(quadratic_drag),)
    rate: Number = param(
        0.0, "Drag that is the same for any mass", unit="1/m", limits=NOT_NEGATIVE, slider=(0, 2)
    )
    coefficient: Number = param(
        0.0, "½ density · Cd · area", unit="kg/m", limits=NOT_NEGATIVE, slider=(0, 2)
    )

    def parameters(self, time: float, during: Interval) -> QuadraticDragParams:
        return QuadraticDragParams(Vec(*self.wind), self.rate, self.coefficient)
