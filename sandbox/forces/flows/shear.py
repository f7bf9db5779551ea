from typing import Any, NamedTuple

from sandbox.compute.jit import inline
from sandbox.forces.flows.flow import Flow, stokes_drag
from sandbox.forces.particle import FieldValue, Particle
from sandbox.forces.per_particle import force_kernel
from sandbox.maths.bounds import FASTEST
from sandbox.maths.vec import Vec
from sandbox.schema.declarations import declare, param
from sandbox.schema.values import Vector


class ShearFlowParams(NamedTuple):
    friction: float  # Pa·s
    gradient: Vec  # 1/s


@inline
def shear_flow_drag(params: ShearFlowParams, particle: Particle, real: Any) -> FieldValue:
    flow, limit = params.gradient * particle.position.y, real(FASTEST)
    limited = Vec(
        min(max(flow.x, -limit), limit),
        min(max(flow.y, -limit), limit),
        min(max(flow.z, -limit), limit),
    )
    return stokes_drag(params.friction, limited, particle, real)


@declare
class ShearFlow(Flow):
    """Couette flow: still at y = 0, and faster in proportion to height."""

    type = "shear"
    function = staticmethod(shear_flow_drag)
    kernels = (force_kernel(shear_flow_drag),)
    gradient: Vector = param((1.0, 0.0, 0.0), "The velocity 1 m up", unit="1/s", slider=(-5, 5))

    def parameters(self, friction: float, time: float) -> ShearFlowParams:
        return ShearFlowParams(friction, Vec(*self.gradient))
