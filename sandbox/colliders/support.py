"""Resting and sliding: what surfaces do to a particle that rests on them."""

from typing import NamedTuple

from sandbox.compute.arrays import single
from sandbox.compute.jit import inline
from sandbox.maths.flight import Flight
from sandbox.maths.vec import UP, ZERO, Vec, cross, dot, length, unit


class Surface(NamedTuple):
    collider: int  # Its row, or -1 for none.
    normal: Vec
    velocity: Vec
    friction: float


NO_SURFACE = Surface(-1, UP, ZERO, 0.0)


@inline
def is_resting(height: float, rising: float, weight: float, touching: float, step: float) -> bool:
    """Whether a particle rests on a floor: it touches, is pressed to it, and does not bounce."""
    is_still: bool = abs(rising) < single(1e-3) * weight * step
    return (abs(height) < touching) & is_still


@inline
def with_friction(slip: Vec, pull: Vec, max_friction: float, ahead: Flight) -> Vec:
    """`pull` plus the steady friction, up to a limit, that leaves the least slip after a flight.

    This is Coulomb's law taken implicitly, so it stops a particle dead and never reverses it.
    """
    free = slip * ahead.decay + pull * ahead.reach
    speed = length(free)
    spare = speed - max_friction * ahead.reach
    kept = free * (spare / speed) if spare > 0 else free * 0.0
    return (kept - slip * ahead.decay) * (ahead.reach / (ahead.reach * ahead.reach))


@inline
def supported(
    first: Surface, second: Surface, pull: Vec, rate: float, velocity: Vec, ahead: Flight
) -> Vec:
    """What remains of `pull` for a particle on one surface, or in the crease between two."""
    carried = first.velocity * rate
    pull -= carried  # In the surface's frame.
    load, other_load = max(-dot(pull, first.normal), 0.0), 0.0
    if second.collider >= 0:
        cosine = dot(first.normal, second.normal)
        on_first, on_second = -dot(pull, first.normal), -dot(pull, second.normal)
        other_load = (on_second - cosine * on_first) / (1.0 - cosine * cosine)
        if other_load > 0.0:
            load = on_first - cosine * other_load
        else:
            other_load = 0.0
    pull += first.normal * load + second.normal * other_load
    max_friction = first.friction * max(load, 0.0) + second.friction * other_load
    return with_friction(velocity - first.velocity, pull, max_friction, ahead) + carried


@inline
def wedged(new: Surface, old: Surface, pull: Vec, velocity: Vec) -> bool:
    """Whether sliding along `new` would drive the particle into `old`."""
    if old.collider < 0 or length(cross(new.normal, old.normal)) < 1e-3:
        return False
    leaving = dot(velocity - old.velocity, old.normal)
    if abs(leaving) > 1e-9:
        return leaving < 0.0
    along = pull - new.normal * min(dot(pull, new.normal), 0.0)
    return dot(along, old.normal) < 0.0


@inline
def along_crease(first: Surface, second: Surface, velocity: Vec) -> Vec:
    """The nearest velocity that keeps to both surfaces."""
    crease = unit(cross(first.normal, second.normal))
    across = cross(crease, first.normal)
    out = first.normal * dot(first.velocity, first.normal)
    sideways = dot(second.velocity - out, second.normal) / dot(across, second.normal)
    return crease * dot(velocity, crease) + out + across * sideways
