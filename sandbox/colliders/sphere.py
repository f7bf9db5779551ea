from typing import Any

from sandbox.colliders.collider import Collider
from sandbox.colliders.protocol import Arc, Impact, Obstacle, Probe, flag_where, near_half
from sandbox.colliders.sweeping import sweep_concave, sweep_convex
from sandbox.core.arrays import Array, Flags
from sandbox.core.declarations import POSITIVE, declare, param
from sandbox.core.jit import callback, inline
from sandbox.core.values import Number, Switch
from sandbox.core.vec import Vec, length, unit
from sandbox.geometry import outlines, primitives
from sandbox.geometry.mesh import Mesh


@inline
def _may_leave(half: Vec, a: Vec, b: Vec, margin: Vec) -> bool:
    return max(length(a), length(b)) - half.x > -length(margin)


@inline
def _may_enter(half: Vec, a: Vec, b: Vec, margin: Vec) -> bool:
    return length((a + b) * 0.5) - half.x < length(margin) + length((b - a) * 0.5)


@inline
def _distance(obstacle: Obstacle, p: Vec) -> tuple[float, Vec]:
    side = -1.0 if obstacle.inside else 1.0
    return side * (length(p) - obstacle.half[0]), unit(p) * side


@callback
def flag(obstacle: Obstacle, probe: Probe, flags: Flags, bit: int) -> None:
    if obstacle.inside:
        flag_where(_may_leave, near_half(obstacle), obstacle, probe, flags, bit)
    else:
        flag_where(_may_enter, near_half(obstacle), obstacle, probe, flags, bit)


@callback
def impact(obstacle: Obstacle, arc: Arc, radius: float) -> Impact:
    if obstacle.inside:
        return sweep_concave(_distance, obstacle, arc, min(radius, 0.999 * obstacle.half[0]))
    return sweep_convex(_distance, obstacle, arc, radius)


@declare
class Sphere(Collider):
    """A solid ball, or with `inside` a hollow globe."""

    type = "sphere"
    kernels = (flag, impact)
    radius: Number = param(1.0, "Of the sphere", unit="m", limits=POSITIVE, slider=(0.05, 20))
    inside: Switch = param(False, "Keep things in, rather than out")

    def fields(self) -> dict[str, Any]:
        stride = self.radius / 16 if self.inside else 0.0
        return {"half": self.radius, "inside": self.inside, "stride": stride, "flatness": 1.0}

    def mesh(self) -> Mesh:
        return primitives.capsule(self.radius, 0.0)

    def outline(self) -> Array | None:
        return outlines.sphere(self.radius) if self.inside else None
