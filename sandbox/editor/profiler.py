"""Frame and step timings, averaged to be readable."""

from dataclasses import dataclass

_PERIOD = 0.5  # s between readings


@dataclass
class _Totals:
    frames: int = 0
    wall: float = 0.0
    drawing: float = 0.0
    steps: int = 0
    stepping: float = 0.0
    wanted: float = 0.0
    simulated: float = 0.0


class Profiler:
    def __init__(self) -> None:
        self.fps = self.draw_ms = self.step_ms = 0.0
        self.pace = 1.0  # The fraction of the requested speed that is achieved.
        self._totals = _Totals()
        self._was_slow = False
        self.last_frame: dict[str, float] = {}  # s, by part

    def record_steps(self, steps: int, seconds: float, wanted: float, simulated: float) -> None:
        totals = self._totals
        totals.steps += steps
        totals.stepping += seconds
        totals.wanted += wanted
        totals.simulated += simulated

    def record_frame(self, seconds: float, stepping: float, drawing: float, overlay: float) -> None:
        self.last_frame = {"step": stepping, "draw": drawing, "overlay": overlay}
        totals = self._totals
        totals.frames += 1
        totals.wall += seconds
        totals.drawing += drawing
        if totals.wall < _PERIOD:
            return
        self.fps, self.draw_ms = totals.frames / totals.wall, 1000 * totals.drawing / totals.frames
        if totals.steps:
            self.step_ms = 1000 * totals.stepping / totals.steps
        pace = totals.simulated / totals.wanted if totals.wanted else 1.0
        # Ignore a single hitch.
        self.pace, self._was_slow = pace if self._was_slow else 1.0, pace < 0.9
        self._totals = _Totals()

    @property
    def is_slow(self) -> bool:
        return self.pace < 0.9
