from typing import Any, NamedTuple

from sandbox.compute.jit import inline
from sandbox.forces.force import Interval
from sandbox.forces.particle import FieldValue, Particle
from sandbox.forces.per_particle import PerParticleForce, force_kernel
from sandbox.forces.waves import fast_sine
from sandbox.maths.vec import UP, Vec, cast, cross, dot, unit
from sandbox.schema.declarations import NOT_NEGATIVE, declare, param
from sandbox.schema.values import Direction, Number

# Of three waves, in turns for each `spacing`. They are unrelated, so the pattern does not repeat.
_WAVE_NUMBERS = Vec(1.0, 0.437, 0.271)


class GustsParams(NamedTuple):
    peak: Vec  # m/s²
    along: Vec  # 1/m: downwind, over the spacing
    across: Vec  # 1/m: crosswind, over the spacing
    phases: Vec  # Of the three waves, in turns.


@inline
def gusts(params: GustsParams, particle: Particle, real: Any) -> FieldValue:
    u, v = dot(params.along, particle.position), dot(params.across, particle.position)
    number, phase = cast(_WAVE_NUMBERS, real), params.phases
    warp = real(0.3) * fast_sine(u * number.z + v * real(0.41) - phase.z, real)
    front = fast_sine(u * number.x + warp - phase.x, real)
    swell = fast_sine(u * number.y - v * real(0.23) - phase.y, real)
    gust = real(0.5) + real(0.3) * front + real(0.2) * swell
    return FieldValue(params.peak * (gust * gust), 0.0)


@declare
class Gusts(PerParticleForce):
    """Ragged fronts of wind that roll along a direction, with calm between them."""

    type = "gusts"
    function = staticmethod(gusts)
    kernels = (force_kernel(gusts),)
    strength: Number = param(8.0, "At a gust's peak", unit="m/s²", slider=(0, 50))
    direction: Direction = param((1.0, 0.0, 0.0), "Where they blow", slider=(-1, 1))
    spacing: Number = param(8.0, "Between fronts", unit="m", limits=(1e-6, 1e9), slider=(1, 50))
    speed: Number = param(4.0, "Of the fronts", unit="m/s", limits=NOT_NEGATIVE, slider=(0, 30))

    def parameters(self, time: float, during: Interval) -> GustsParams:
        heading = unit(Vec(*self.direction))
        side = unit(cross(heading, UP if abs(heading.y) < 0.99 else Vec(1.0, 0.0, 0.0)))
        fronts_passed = time * self.speed / self.spacing
        phases = Vec.of(number * fronts_passed % 1 for number in _WAVE_NUMBERS)
        along, across = heading * (1 / self.spacing), side * (1 / self.spacing)
        return GustsParams(heading * self.strength, along, across, phases)
