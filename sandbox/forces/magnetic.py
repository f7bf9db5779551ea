"""Magnetic fields, and the force q v × B as a step takes it.

A step holds one acceleration throughout. If that were across the velocity at its start, every step
would add speed. So it is put across the step's mean velocity, which is Boris's rotation: it does no
work, and a circle's radius and the drift in crossed fields are exact, however long the step. That
needs the sum of all magnetic fields and of all other forces, so it comes last.

A bounce or a constraint takes a particle off the path that this foresaw. The held force then does
work, which `without_work` takes back.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from sandbox.compute.arrays import Array, Row, Table
from sandbox.compute.jit import inline, kernel
from sandbox.forces.force import PULL, RATE, Force, Sample
from sandbox.forces.particle import FieldValue, Particle
from sandbox.forces.per_particle import add_varying, force_kernel
from sandbox.geometry import outlines
from sandbox.maths import rotations
from sandbox.maths.flight import flight
from sandbox.maths.vec import Vec, cross, dot, length, load, store, unit
from sandbox.schema.declarations import declare, param
from sandbox.schema.motion import Placed
from sandbox.schema.values import Number, Vector

_WIRE = 1e-3  # Of a loop's radius: the field stays finite within this of it.
_FURTHEST = 1e6  # Radii, past which float32 would overflow. The field there is 1e-18 of its own.
_FASTEST_TURN = 1e12  # rad/s, likewise


class MagneticParams(NamedTuple):
    centre: Vec  # m
    axis: Vec  # Of length 1.
    strength: float  # T
    inverse_radius: float  # 1/m. A uniform field is the middle of an endless loop.


@inline
def loop_field(offset: Vec, axis: Vec, real: Any) -> Vec:
    """Of a circular current, in units of that at its centre. `offset` is from there, in radii.

    These are the elliptic integrals K and E by the arithmetic-geometric mean, with the terms that
    would cancel near the axis taken out.
    """
    one, height = real(1), dot(offset, axis)
    outward = offset - axis * height
    out, across = length(outward), height * height + real(_WIRE * _WIRE)
    near, far = (one - out) * (one - out) + across, (one + out) * (one + out) + across
    m, ratio = real(4) * out / far, math.sqrt(near / far)
    mean, geometric = real(0.5) * (one + ratio), math.sqrt(ratio)
    term, weight = real(0.25) / mean, one
    series = term * term
    for _ in range(4):
        product = mean * geometric
        mean = real(0.5) * (mean + geometric)
        geometric = math.sqrt(product)
        term = real(0.25) * m * term * term / mean
        weight = weight + weight
        series += weight * term * term
    flare = (real(2) - (real(8) - real(4) * m) * series) / far
    along = one - real(0.5) * m - m * m * series - out * out * flare
    scale = one / (mean * near * math.sqrt(far))
    field: Vec = (axis * along + outward * (height * flare)) * scale
    return field


@inline
def gyration(params: MagneticParams, particle: Particle, real: Any) -> FieldValue:
    """q B / m in rad/s, in the place of an acceleration, so that it is summed as forces are."""
    field = params.axis
    if params.inverse_radius > real(0):
        offset = (particle.position - params.centre) * params.inverse_radius
        offset *= real(_FURTHEST) / max(length(offset), real(_FURTHEST))
        field = loop_field(offset, params.axis, real)
    rate = params.strength * particle.charge / particle.mass
    return FieldValue(field * min(max(rate, real(-_FASTEST_TURN)), real(_FASTEST_TURN)), 0.0)


@inline
def deflection(others: FieldValue, velocity: Vec, turning: Vec, span: float, real: Any) -> Vec:
    """The magnetic acceleration to hold for `span` seconds, where q B / m is `turning`."""
    ahead, half = flight(others.drag_rate, span, real), real(0.5)
    straight = (velocity * (real(1) + ahead.decay) + others.acceleration * ahead.reach) * half
    tangent = turning * (half * ahead.reach)
    # The mean velocity, but for a part along the field.
    mean = (straight + cross(straight, tangent)) * (real(1) / (real(1) + dot(tangent, tangent)))
    return cross(mean, turning)


@kernel
def add_deflections(field: Table, velocity: Table, turning: Table, spans: Row) -> None:
    """Each acceleration is also left in `turning`, in the place of its q B / m."""
    real = field.dtype.type
    for i in range(len(spans)):
        pull = load(field, PULL, i)
        others, own = FieldValue(pull, field[RATE, i]), load(turning, 0, i)
        magnetic = deflection(others, load(velocity, 0, i), own, spans[i], real)
        store(field, PULL, i, pull + magnetic)
        store(turning, 0, i, magnetic)


@inline
def without_work(velocity: Vec, work: float, real: Any) -> Vec:
    """Less `work`, in J/kg. What has nearly stopped has no direction to speed up in."""
    share = real(1) - (work + work) / (dot(velocity, velocity) + real(1e-30))
    return velocity * math.sqrt(min(max(share, real(0)), real(2)))


@kernel
def take_back_work(velocity: Table, magnetic: Table, moved: Table, rounding: Row) -> None:
    """Of accelerations that were held over the displacements `moved`, all (3, n).

    `rounding`, (n,), is the metres by which those may be out. So little is left alone.
    """
    real = velocity.dtype.type
    for i in range(len(rounding)):
        pull = load(magnetic, 0, i)
        work = dot(pull, load(moved, 0, i))
        if abs(work) > length(pull) * rounding[i]:
            store(velocity, 0, i, without_work(load(velocity, 0, i), work, real))


def corrected(velocity: Array, magnetic: Array, start: Array, end: Array) -> Array:
    """`velocity` after a move under a held `magnetic` acceleration, with no work from that."""
    rounding = 4 * np.finfo(start.dtype).eps * (abs(start) + abs(end)).sum(axis=0)
    tables = [np.array(each, start.dtype, order="C") for each in (velocity, magnetic, end - start)]
    take_back_work(tables[0], tables[1], tables[2], rounding)
    return tables[0]


@declare
class Magnetic(Placed, Force):
    """F = q v × B, on whatever has a `charge`. It does no work."""

    type = "magnetic"
    kernels = (force_kernel(gyration), add_deflections, take_back_work)
    field: Vector = param(
        (0.0, 0.0, 1.0), "B; for a loop, that at its centre", unit="T", slider=(-10, 10)
    )
    radius: Number | None = param(
        None,
        "Of a loop of current about `position`, across `field`; absent means uniform",
        unit="m",
        limits=(1e-9, 1e9),
        slider=(0.1, 10),
    )

    @property
    def _axis(self) -> Vec:
        return unit(Vec(*self.field))

    def add_to(self, field: Table, sample: Sample) -> None:
        """It adds its `gyration`, which `NetForce.deflect` turns into a force."""
        add_varying(field, gyration, self.gyration_at(sample.time), sample)

    def gyration_at(self, time: float) -> MagneticParams:
        inverse_radius = 1 / self.radius if self.radius else 0.0
        return MagneticParams(
            self.centre(time), self._axis, math.hypot(*self.field), inverse_radius
        )

    def outline(self) -> Array:
        ring = outlines.circle(self.radius) if self.radius else outlines.NONE
        turned: Array = ring @ rotations.from_up(self._axis).T
        return turned
