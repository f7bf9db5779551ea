"""The specification of a picture export, and its validation."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from pathlib import Path

from sandbox import limits
from sandbox.errors import SandboxError
from sandbox.export import frame_times, looping, sequences
from sandbox.export.frame_times import Timing
from sandbox.export.pictures import FORMATS, Format
from sandbox.export.pictures.sheet import Grid
from sandbox.export.progress import Progress
from sandbox.files.access import writable
from sandbox.history.run import Run
from sandbox.scene.comparing import Values, other_side
from sandbox.scene.document import Scene
from sandbox.scene.view import View
from sandbox.simulation.devices import DeviceName

SIZE, CELL = (1280, 720), (256, 256)
_FRAME_TOLERANCE = Fraction(1, 50)  # Of a frame: 0.334 s means the frame at a third of a second.
_DEFAULT_SECONDS = 4.0  # The length of a clip whose effect never ends.


@dataclass(frozen=True)
class Job:
    """Times are seconds of play. A None is chosen to suit the source and the format."""

    source: Scene | Run
    output: Path
    start: float | None = None
    seconds: float | None = None
    fps: float | None = None
    size: tuple[int, int] | None = None  # Of a frame.
    transparent: bool = False
    loop: bool = False
    sheet: Grid | None = None
    view: View | None = None  # In place of the scene's camera, or the run's.
    orthographic: bool = False
    fit: bool = False
    mute: bool = False
    device: DeviceName | None = None  # In place of the CPU, or of the run's own.
    compared: Values = ()  # Those of a second run, which is drawn to the right of the first.

    @property
    def run(self) -> Run:
        run = self.source if isinstance(self.source, Run) else frame_times.run_of(self.source)
        return run.on(self.device) if self.device else run

    @property
    def right_side(self) -> "Job":
        source, change = self.source, partial(other_side, values=self.compared)
        other = source.with_scenes(change) if isinstance(source, Run) else change(source)
        return replace(self, source=other, compared=())

    @property
    def frame_size(self) -> tuple[int, int]:
        return limits.picture_size(self.size or (CELL if self.sheet else SIZE))

    @property
    def format(self) -> Format:
        return FORMATS[self.output.suffix.lower()]

    @property
    def is_sequence(self) -> bool:
        is_png = self.output.suffix.lower() == ".png"
        return is_png and not self.sheet and sequences.is_numbered(self.output)

    @property
    def is_still(self) -> bool:
        return self.output.suffix.lower() == ".png" and not (self.sheet or self.is_sequence)

    def check(self) -> None:
        """Raise for everything that can be found wrong before rendering."""
        size = self.frame_size
        for option, value, least, most in (
            ("--start", self.start, 0, 1e9),
            ("--seconds", self.seconds, 1e-6, 1e9),
            ("--fps", self.fps, 1e-3, 1000),
        ):
            if value is not None and not least <= value <= most:
                unit = "frames a second" if option == "--fps" else "seconds"
                raise SandboxError(
                    f"{option} {value:g}: expected {unit} from {least:g} to {most:g}"
                )
        if self.compared:
            limits.picture_size((2 * size[0], size[1]))
            if self.sheet or self.loop:
                raise SandboxError(
                    "--compare is for a picture or a clip, with no --sheet or --loop"
                )
        if self.sheet:
            self.sheet.check(self.output, size)
        if self.loop and (self.is_still or isinstance(self.source, Run)):
            cause = "one PNG cannot move" if self.is_still else "a saved run plays as it was played"
            raise SandboxError(f"--loop needs a scene, and a clip or a sheet: {cause}")
        if self.loop and self.run.takes[0].scene.state:
            raise SandboxError("--loop cannot start from a saved `state`: take that key out")
        if isinstance(self.source, Run) and (self.start or 0) > self.source.seconds + 1e-6:
            raise SandboxError(
                f"--start {self.start:g}: the run ends at {self.source.seconds:.4g} s"
            )
        if not self.is_sequence:
            writable(self.output, FORMATS)
        self.format.check(self.fps, self.transparent)

    def timing(self, progress: Progress) -> Timing:
        scene, fps = self.run.takes[0].scene, _exact(self.fps or self.format.default_fps)
        start, seconds = map(_exact, self._span(progress))
        if self.sheet:
            timing = Timing(start, self.sheet.cells / seconds, self.sheet.cells)
        elif self.is_sequence and not self.loop:
            # Frame numbers count from time 0, so that parts of a job fit together.
            first, end = (
                math.ceil(time * fps - _FRAME_TOLERANCE) for time in (start, start + seconds)
            )
            timing = Timing(first / fps, fps, max(end - first, 1))
        else:
            timing = Timing(start, fps, max(round(seconds * fps), 1))
        if timing.length > limits.FRAMES:
            raise SandboxError(
                f"that is {timing.length:,} frames, and the limit is {limits.FRAMES:,}"
            )
        steps = (start + seconds) * scene.simulation.speed * scene.simulation.step_rate
        if steps > limits.STEPS:
            raise SandboxError(f"that takes {steps:.3g} steps, and the limit is {limits.STEPS:,}")
        return timing

    def _span(self, progress: Progress) -> tuple[float, float]:
        """The clip's start and length, s."""
        source, start, seconds = self.source, self.start or 0.0, self.seconds
        if self.start is None and isinstance(source, Scene) and not source.state:
            usual = looping.warmed_up(source) if self.loop else source.render.poster * self.is_still
            start = usual / source.simulation.speed
        if self.is_still:
            return start, 0.0
        if self.sheet and self.fps and not seconds:
            return start, self.sheet.cells / self.fps
        if seconds:
            return start, seconds
        life = (
            (0.0, source.seconds)
            if isinstance(source, Run)
            else frame_times.effect_span(source, self.device or "cpu", progress)
        )
        if life and self.sheet and self.start is None and not self.loop:
            start = life[0]  # Skip the empty frames at the start.
        return start, life[1] - start if life and life[1] > start + 1e-6 else _DEFAULT_SECONDS


def _exact(value: float) -> Fraction:
    """The number that was typed, rather than the float nearest to it."""
    return Fraction(repr(float(value)))
