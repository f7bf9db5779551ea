from sandbox.compute.arrays import Array, Table
from sandbox.compute.jit import kernel
from sandbox.forces.force import Force, Sample, add_pull
from sandbox.geometry import outlines
from sandbox.maths.vec import Vec, cast, length, load
from sandbox.schema.declarations import NOT_NEGATIVE, POSITIVE, declare, param
from sandbox.schema.motion import Placed
from sandbox.schema.objects import Timed
from sandbox.schema.values import Number


@kernel
def push_out(field: Table, position: Table, centre: Vec, peak: float, radius: float) -> None:
    real = field.dtype.type
    middle = cast(centre, real)
    for i in range(field.shape[1]):
        away = load(position, 0, i) - middle
        distance = max(length(away), real(1e-12))
        share = max(real(1) - distance / real(radius), real(0))
        add_pull(field, i, away * (real(peak) * share / distance))


@declare
class Blast(Timed, Placed, Force):
    """A brief push away from a point, fading evenly to nothing at its radius."""

    type = "blast"
    kernels = (push_out,)
    timed_by = "time"
    strength: Number = param(10.0, "Speed gained at the centre", unit="m/s", slider=(-50, 50))
    radius: Number = param(5.0, "How far it reaches", unit="m", limits=POSITIVE, slider=(0.1, 50))
    time: Number = param(0.0, "When it goes off", unit="s", limits=NOT_NEGATIVE, slider=(0, 20))
    duration: Number = param(0.05, "Of the push", unit="s", limits=(1e-6, 1e9), slider=(0.01, 1))
    interval: Number | None = param(
        None, "Between repeats; absent means once", unit="s", limits=(1e-3, 1e9), slider=(0.2, 20)
    )

    def add_to(self, field: Table, sample: Sample) -> None:
        # The mean over the step, so that even a blast shorter than a step gives its whole impulse.
        start, end = sample.during[0], max(sample.during[1], sample.during[0] + 1e-6)
        if share := self._delivered(end) - self._delivered(start):
            peak = self.strength * share / (end - start)
            push_out(field, sample.position, self.centre(sample.time), peak, self.radius)

    def outline(self) -> Array:
        return outlines.sphere(self.radius)

    def cues(self) -> tuple[object, ...]:
        return (self.time,)

    def is_late(self, time: float) -> bool:
        return self.interval is None and time >= self.time + self.duration

    def _delivered(self, time: float) -> float:
        """How many whole blasts have been given by `time`."""
        since = max(time - self.time, 0.0)
        if self.interval is None:
            return min(since / self.duration, 1.0)
        whole, since = divmod(since, self.interval)
        return whole + min(since / min(self.duration, self.interval), 1.0)
