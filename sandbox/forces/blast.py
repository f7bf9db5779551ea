from typing import Any, NamedTuple, Self

from sandbox.compute.arrays import Array
from sandbox.compute.jit import inline
from sandbox.forces.force import Interval
from sandbox.forces.particle import FieldValue, Particle
from sandbox.forces.per_particle import PerParticleForce, force_kernel
from sandbox.geometry import outlines
from sandbox.maths.vec import Vec, length
from sandbox.schema.declarations import NOT_NEGATIVE, POSITIVE, declare, param
from sandbox.schema.motion import Placed
from sandbox.schema.objects import Timed
from sandbox.schema.tree import altered
from sandbox.schema.values import Name, Number

MOST_AT_ONCE = 16  # Deaths in one step that set one off.


class BlastParams(NamedTuple):
    centre: Vec  # m
    peak: float  # m/s², at the centre
    radius: float  # m


@inline
def blast(params: BlastParams, particle: Particle, real: Any) -> FieldValue:
    away = particle.position - params.centre
    distance = max(length(away), real(1e-12))
    falloff = max(real(1) - distance / params.radius, real(0))
    return FieldValue(away * (params.peak * falloff / distance), 0.0)


@declare
class Blast(Timed, Placed, PerParticleForce):
    """A brief push away from a point, fading evenly to nothing at its radius."""

    type = "blast"
    is_radial = True
    function = staticmethod(blast)
    kernels = (force_kernel(blast),)
    timed_by = "time"
    strength: Number = param(10.0, "Speed gained at the centre", unit="m/s", slider=(-50, 50))
    radius: Number = param(5.0, "How far it reaches", unit="m", limits=POSITIVE, slider=(0.1, 50))
    time: Number = param(0.0, "When it goes off", unit="s", limits=NOT_NEGATIVE, slider=(0, 20))
    duration: Number = param(0.05, "Of the push", unit="s", limits=(1e-6, 1e9), slider=(0.01, 1))
    interval: Number | None = param(
        None, "Between repeats; absent means once", unit="s", limits=(1e-3, 1e9), slider=(0.2, 20)
    )
    on: Name | None = param(
        None,
        "An emitter. In place of its times, it goes off at each death there, offset by `position`",
        advanced=True,
        refers_to=("emitters",),
    )

    def set_off(self, place: Array, start: float, seconds: float) -> Self:
        """A copy that goes off once, where a particle has died."""
        position = tuple((place.astype(float) + self.centre(start)).tolist())
        timing = {"time": start, "duration": seconds, "interval": None}
        return altered(self, on=None, position=position, motion=None, **timing)

    def parameters(self, time: float, during: Interval) -> BlastParams | None:
        # The mean over the step, so that even a blast shorter than a step gives its whole impulse.
        start, end = during[0], max(during[1], during[0] + 1e-6)
        fraction = self._blasts_by(end) - self._blasts_by(start)
        if not fraction or self.on:
            return None
        return BlastParams(self.centre(time), self.strength * fraction / (end - start), self.radius)

    def outline(self) -> Array:
        return outlines.sphere(self.radius)

    def cues(self) -> tuple[object, ...]:
        return (self.time,)

    def is_late(self, time: float) -> bool:
        return self.interval is None and not self.on and time >= self.time + self.duration

    def _blasts_by(self, time: float) -> float:
        """How many blasts have gone off by `time`. One under way counts in part."""
        since = max(time - self.time, 0.0)
        if self.interval is None:
            return min(since / self.duration, 1.0)
        whole, since = divmod(since, self.interval)
        return whole + min(since / min(self.duration, self.interval), 1.0)
