from sandbox.compute.arrays import Table
from sandbox.compute.jit import kernel
from sandbox.forces.force import Force, Sample, add_pull
from sandbox.forces.waves import wave
from sandbox.maths.vec import UP, Vec, cast, cross, dot, load, unit
from sandbox.schema.declarations import NOT_NEGATIVE, declare, param
from sandbox.schema.values import Direction, Number

# Unrelated wavelengths, so that the pattern does not repeat.
_RIPPLES = (1.0, 0.437, 0.271)


@kernel
def blow(field: Table, position: Table, pull: Vec, along: Vec, across: Vec, phases: Vec) -> None:
    real = field.dtype.type
    peak, forward, sideways = cast(pull, real), cast(along, real), cast(across, real)
    ripple, phase = cast(_RIPPLES, real), cast(phases, real)
    for i in range(field.shape[1]):
        p = load(position, 0, i)
        u, v = dot(forward, p), dot(sideways, p)
        ragged = real(0.3) * wave(u * ripple.z + v * real(0.41) - phase.z, real)
        front = wave(u * ripple.x + ragged - phase.x, real)
        swell = wave(u * ripple.y - v * real(0.23) - phase.y, real)
        gust = real(0.5) + real(0.3) * front + real(0.2) * swell
        add_pull(field, i, peak * (gust * gust))


@declare
class Gusts(Force):
    """Ragged fronts of wind that roll along a direction, with calm between them."""

    type = "gusts"
    kernels = (blow,)
    strength: Number = param(8.0, "At a gust's peak", unit="m/s²", slider=(0, 50))
    direction: Direction = param((1.0, 0.0, 0.0), "Where they blow", slider=(-1, 1))
    spacing: Number = param(8.0, "Between fronts", unit="m", limits=(1e-6, 1e9), slider=(1, 50))
    speed: Number = param(4.0, "Of the fronts", unit="m/s", limits=NOT_NEGATIVE, slider=(0, 30))

    def add_to(self, field: Table, sample: Sample) -> None:
        heading = unit(Vec(*self.direction))
        side = unit(cross(heading, UP if abs(heading.y) < 0.99 else Vec(1.0, 0.0, 0.0)))
        passed = sample.time * self.speed / self.spacing
        phases = Vec.of(ripple * passed % 1 for ripple in _RIPPLES)
        along, across = heading * (1 / self.spacing), side * (1 / self.spacing)
        blow(field, sample.position, heading * self.strength, along, across, phases)
