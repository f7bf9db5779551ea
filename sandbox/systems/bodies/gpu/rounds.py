"""Shaders that take a state into the working table for a round of substeps, and out again."""

from typing import Any, NamedTuple

import numpy as np

from sandbox.compute.arrays import single
from sandbox.compute.gpu.intrinsics import load4, store4
from sandbox.forces.gpu import deflected, with_terms
from sandbox.forces.magnetic import without_work
from sandbox.forces.particle import FieldValue, Particle
from sandbox.maths.flight import flight
from sandbox.maths.vec import ZERO, Vec, cast, dot, wide
from sandbox.systems.bodies.gpu.forces import RoundForces
from sandbox.systems.bodies.gpu.layout import (
    AREA,
    DROP,
    HIGH,
    LOW,
    PREDICTED,
    PREVIOUS,
    VELOCITY,
    WIND,
    area_vector,
    exact_position,
    node_at,
    put_position,
    split,
    vector,
)
from sandbox.systems.bodies.soft_body import OVERFLOWING

MASS, INVERSE_MASS, SPIN_WEIGHT = range(3)  # The rows of `masses`.
HELD = np.dtype(
    [
        ("node", "i4"),
        ("move", "f4", 3),  # m in each substep
        ("position", "f8", 3),  # m, when the round ends
        ("velocity", "f4", 3),  # m/s, then
    ],
    align=True,
)
_OVERFLOWING_BITS = single(OVERFLOWING).view(np.uint32)


class Timing(NamedTuple):
    span: float  # s, of the round
    substep: float  # s


def begin_round(
    i: int, work: Any, start: Any, masses: Any, fans: Any, forces: RoundForces, timing: Timing
) -> None:
    (span, h), low, velocity = timing, vector(start, LOW, i), vector(start, VELOCITY, i)
    middle, nothing = _ahead((start, 0.5 * span), i), FieldValue(cast(ZERO, np.float32), 0.0)
    particle = _halfway(i, start, masses, forces, span)
    field = with_terms(nothing, forces.terms, particle)
    if forces.magnetic is not None:
        field = deflected(field, forces.magnetic, particle, span)
    pull, rate = field
    ahead, inverse_mass = flight(rate, h, np.float32), masses[INVERSE_MASS, i]
    is_free = single(inverse_mass > 0.0)
    store4(work, HIGH, i, vector(start, HIGH, i), 0.0)
    store4(work, LOW, i, low, inverse_mass * (ahead.reach / h))  # Drag slows any push alike.
    store4(work, PREVIOUS, i, low - velocity * (h * is_free), 0.0)
    store4(work, DROP, i, pull * (ahead.reach * h * is_free), ahead.decay * is_free)
    store4(work, PREDICTED, i, low, masses[SPIN_WEIGHT, i] * is_free)
    if forces.winds is not None:
        unit = Particle(middle, velocity, forces.age, single(1), single(1), forces.charge, i)
        store4(work, WIND, i, with_terms(nothing, forces.winds, unit).acceleration, 0.0)
        store4(work, AREA, i, area_vector(fans, i, _ahead, (start, 0.5 * span)), 0.0)


def _halfway(i: int, start: Any, masses: Any, forces: RoundForces, span: float) -> Particle:
    middle, velocity = _ahead((start, 0.5 * span), i), vector(start, VELOCITY, i)
    return Particle(middle, velocity, forces.age, masses[MASS, i], forces.radius, forces.charge, i)


def _ahead(given: tuple[Any, float], i: int) -> Vec:
    state, seconds = given
    return vector(state, HIGH, i) + vector(state, VELOCITY, i) * seconds


def launch_held(k: int, work: Any, held: Any) -> None:
    """A held node keeps none of its last move, and its `DROP` is all of the next."""
    i, move = held[k].node, cast(held[k].move, np.float32)
    low = vector(work, LOW, i)
    store4(work, LOW, i, low, 0.0)
    store4(work, PREVIOUS, i, low - move)
    store4(work, DROP, i, move, 0.0)
    store4(work, PREDICTED, i, low, 0.0)


def end_round(
    i: int, work: Any, start: Any, end: Any, h: float, masses: Any, forces: Any, timing: Any
) -> None:
    """A node that overflows stays where it was, and is marked from then on.

    The last three are those of `begin_round` if there is a magnetic force, and otherwise None.
    """
    node, has_overflowed = node_at(work, i), load4(start, VELOCITY, i)[1]
    (high, low), velocity = split(exact_position(work, i)), (node.low - node.previous) * (1.0 / h)
    if forces is not None:
        particle = _halfway(i, start, masses, forces, timing.span)
        others = with_terms(FieldValue(cast(ZERO, single), 0.0), forces.terms, particle)
        total = deflected(others, forces.magnetic, particle, timing.span)
        moved = (high - vector(start, HIGH, i)) + (low - vector(start, LOW, i))
        moved -= (velocity - particle.velocity) * (0.5 * h)  # As on the CPU.
        velocity = without_work(
            velocity, dot(total.acceleration - others.acceleration, moved), single
        )
    if not (_is_in_range(high) and _is_in_range(velocity)):
        high, low = vector(start, HIGH, i), vector(start, LOW, i)
        velocity, has_overflowed = ZERO, 1.0
    store4(end, HIGH, i, high, 0.0)
    store4(end, LOW, i, low, 0.0)
    store4(end, VELOCITY, i, velocity, has_overflowed)


def _is_in_range(a: Any) -> bool:
    """By the bits, as a driver may assume that there is no NaN."""
    x, y, z = a.x.view(np.uint32), a.y.view(np.uint32), a.z.view(np.uint32)
    return bool(max(x << 1, y << 1, z << 1) >> 1 < _OVERFLOWING_BITS)


def place_held(k: int, end: Any, held: Any) -> None:
    put_position(end, held[k].node, wide(held[k].position))
    store4(end, VELOCITY, held[k].node, cast(held[k].velocity, np.float32))
