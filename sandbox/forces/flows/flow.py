"""What a flow is: a force function that finds the fluid's velocity and calls `stokes_drag`."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from sandbox.compute.jit import inline
from sandbox.forces.particle import FieldValue, ForceFunction, Particle, linear_drag
from sandbox.maths.vec import Vec
from sandbox.schema.declarations import Kind


class Flow(Kind, ABC):
    uniform: ClassVar[bool] = False

    @property
    @abstractmethod
    def function(self) -> ForceFunction:
        """The drag on one particle in this flow."""

    @abstractmethod
    def parameters(self, friction: float, time: float) -> tuple[Any, ...]:
        """The function's `params` at `time`. `friction` is 6π times the viscosity, in Pa·s."""


@inline
def stokes_drag(friction: float, flow: Vec, particle: Particle, real: Any) -> FieldValue:
    """F = friction * radius * (flow - v)."""
    return linear_drag(friction * particle.radius / particle.mass, flow, real)
