from typing import Any

from sandbox.colliders.collider import Collider
from sandbox.colliders.protocol import Arc, Impact, Obstacle, Probe, flag_where, near_half
from sandbox.colliders.sweeping import sweep_convex
from sandbox.core import turns
from sandbox.core.arrays import Array, Flags
from sandbox.core.declarations import NOT_NEGATIVE, POSITIVE, declare, param
from sandbox.core.jit import callback, inline
from sandbox.core.values import Number, Vector
from sandbox.core.vec import Vec, length, unit, wide
from sandbox.geometry import primitives
from sandbox.geometry.mesh import Mesh


@inline
def _from_spine(half: Vec, p: Vec) -> Vec:
    end = half.y - half.x
    return Vec(p.x, p.y - min(max(p.y, -end), end), p.z)


@inline
def _may_touch(half: Vec, a: Vec, b: Vec, margin: Vec) -> bool:
    return length(_from_spine(half, (a + b) * 0.5)) - half.x < length(margin) + length(
        (b - a) * 0.5
    )


@inline
def _distance(obstacle: Obstacle, p: Vec) -> tuple[float, Vec]:
    out = _from_spine(wide(obstacle.half), p)
    size = length(out)
    return size - obstacle.half[0], unit(out) if size > 0.0 else Vec(1.0, 0.0, 0.0)


@callback
def flag(obstacle: Obstacle, probe: Probe, flags: Flags, bit: int) -> None:
    flag_where(_may_touch, near_half(obstacle), obstacle, probe, flags, bit)


@callback
def impact(obstacle: Obstacle, arc: Arc, radius: float) -> Impact:
    return sweep_convex(_distance, obstacle, arc, radius)


@declare
class Capsule(Collider):
    """A solid rod with round ends. It stands along Y unless it is rotated."""

    type = "capsule"
    kernels = (flag, impact)
    radius: Number = param(0.5, "Of the rod", unit="m", limits=POSITIVE, slider=(0.05, 10))
    length: Number = param(
        2.0, "Between the centres of its ends", unit="m", limits=NOT_NEGATIVE, slider=(0, 20)
    )
    rotation: Vector = param((0.0, 0.0, 0.0), turns.HELP, unit="°", slider=(-180, 180))

    def turn(self) -> Array:
        return turns.from_angles(self.rotation)

    def fields(self) -> dict[str, Any]:
        return {"half": (self.radius, self.radius + self.length / 2, self.radius)}

    def mesh(self) -> Mesh:
        return primitives.capsule(self.radius, self.length)
