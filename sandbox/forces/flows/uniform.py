from typing import Any, NamedTuple

from sandbox.compute.jit import inline
from sandbox.forces.flows.flow import Flow, stokes_drag
from sandbox.forces.particle import FieldValue, Particle
from sandbox.maths.vec import Vec
from sandbox.schema.declarations import declare, param
from sandbox.schema.values import Vector


class UniformFlowParams(NamedTuple):
    friction: float  # Pa·s
    velocity: Vec  # m/s


@inline
def uniform_flow_drag(params: UniformFlowParams, particle: Particle, real: Any) -> FieldValue:
    return stokes_drag(params.friction, params.velocity, particle, real)


@declare
class UniformFlow(Flow):
    """The same velocity everywhere."""

    type = "uniform"
    function = staticmethod(uniform_flow_drag)
    uniform = True
    velocity: Vector = param((0.0, 0.0, 0.0), "Of the fluid", unit="m/s", slider=(-20, 20))

    def parameters(self, friction: float, time: float) -> UniformFlowParams:
        return UniformFlowParams(friction, Vec(*self.velocity))
