from typing import Any, NamedTuple

from sandbox.compute.jit import inline
from sandbox.forces.flows.flow import Flow, stokes_drag
from sandbox.forces.particle import FieldValue, Particle
from sandbox.forces.per_particle import force_kernel
from sandbox.maths.vec import Vec, dot, length
from sandbox.schema.declarations import declare, param
from sandbox.schema.motion import Placed
from sandbox.schema.values import Number, Vector


class SphereFlowParams(NamedTuple):
    friction: float  # Pa·s
    free_stream: Vec  # m/s
    centre: Vec  # m
    inverse_radius: float  # 1/m


@inline
def sphere_flow_drag(params: SphereFlowParams, particle: Particle, real: Any) -> FieldValue:
    offset = (particle.position - params.centre) * params.inverse_radius
    ratio = real(1) / max(length(offset), real(1))  # Radius over distance, and 1 inside.
    outward = offset * ratio
    dipole = params.free_stream - outward * (real(3) * dot(params.free_stream, outward))
    flow = params.free_stream + dipole * (real(0.5) * ratio * ratio * ratio)
    return stokes_drag(params.friction, flow, particle, real)


@declare
class SphereFlow(Flow, Placed):
    """Potential flow: a steady stream that parts around a sphere."""

    type = "sphere"
    function = staticmethod(sphere_flow_drag)
    kernels = (force_kernel(sphere_flow_drag),)
    velocity: Vector = param((1.0, 0.0, 0.0), "Far from the sphere", unit="m/s", slider=(-20, 20))
    radius: Number = param(1.0, "Of the sphere", unit="m", limits=(1e-6, 1e9), slider=(0.1, 10))

    def parameters(self, friction: float, time: float) -> SphereFlowParams:
        return SphereFlowParams(friction, Vec(*self.velocity), self.centre(time), 1 / self.radius)
