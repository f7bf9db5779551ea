"""What a picture export is asked to be, and whether that can be done."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from sandbox.core import limits
from sandbox.core.errors import SandboxError
from sandbox.core.files import writable
from sandbox.export import footage, looping, sequences
from sandbox.export.footage import Timing
from sandbox.export.pictures import FORMATS, Format
from sandbox.export.pictures.sheet import Grid
from sandbox.export.progress import Progress
from sandbox.history.run import Run
from sandbox.render.camera import View
from sandbox.scene.document import Scene

SIZE, CELL = (1280, 720), (256, 256)
_SECONDS = 4.0  # Of a clip of something that never ends.


@dataclass(frozen=True)
class Job:
    """Times are seconds of play. What is None is chosen to suit the source and the format."""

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

    @property
    def run(self) -> Run:
        return self.source if isinstance(self.source, Run) else footage.run_of(self.source)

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
        """Refuse what can be refused before any work is done."""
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
        if self.sheet:
            self.sheet.check(self.output, size)
        if self.loop and (self.is_still or isinstance(self.source, Run)):
            cause = "one PNG cannot move" if self.is_still else "a saved run plays as it was played"
            raise SandboxError(f"--loop needs a scene, and a clip or a sheet: {cause}")
        if not self.is_sequence:
            writable(self.output, FORMATS)
        self.format.check(self.fps, self.transparent)

    def timing(self, progress: Progress) -> Timing:
        scene = self.run.takes[0].scene
        start, fps = self._start(scene), _exact(self.fps or self.format.usual_fps)
        if self.is_still:
            count = 1
        elif self.sheet:
            count = self.sheet.cells
            if self.seconds or not self.fps:
                fps = count / _exact(self.seconds or self._rest(start, progress))
        else:
            count = max(round((self.seconds or self._rest(start, progress)) * fps), 1)
        if count > limits.FRAMES:
            raise SandboxError(f"that is {count:,} frames, and the limit is {limits.FRAMES:,}")
        steps = (start + (count - 1) / fps) * scene.simulation.speed * scene.simulation.step_rate
        if steps > limits.STEPS:
            raise SandboxError(f"that takes {steps:.3g} steps, and the limit is {limits.STEPS:,}")
        # A start such as 0.333 means the frame that it all but names.
        frames = _exact(start) * fps
        is_on_a_frame = abs(frames - round(frames)) < 0.02 and not self.sheet
        return Timing(round(frames) / fps if is_on_a_frame else _exact(start), fps, count)

    def _start(self, scene: Scene) -> float:
        if self.start is not None or isinstance(self.source, Run):
            return self.start or 0.0
        time = looping.warmed_up(scene) if self.loop else scene.render.poster * self.is_still
        return time / scene.simulation.speed

    def _rest(self, start: float, progress: Progress) -> float:
        """Seconds from `start` until it is over."""
        source = self.source
        end = source.seconds if isinstance(source, Run) else footage.life_of(source, progress)
        return end - start if end and end > start + 1e-6 else _SECONDS


def _exact(value: float) -> Fraction:
    """The number that was typed, rather than the float nearest to it."""
    return Fraction(repr(float(value)))
