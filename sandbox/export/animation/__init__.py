"""A scene or a run as an animation for other programs. On the CPU, nothing here needs OpenGL."""

import math
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from sandbox import limits
from sandbox.errors import MachineError, SandboxError
from sandbox.export import sequences
from sandbox.export.animation import glb
from sandbox.export.animation.extraction import frame_of
from sandbox.export.animation.parts import Frame, Timeline
from sandbox.export.data import vdb
from sandbox.export.data.span import Span, span_of
from sandbox.export.data.volumes import volumes_in
from sandbox.export.progress import Progress, no_progress
from sandbox.files.access import replacing, writable
from sandbox.history.run import Run
from sandbox.scene.document import Scene
from sandbox.simulation.devices import DeviceName
from sandbox.world import Instant, instant_at

_USD = ".usdc", ".usd"  # The second may hold either of USD's forms, and here is binary too.
SUFFIXES = ".glb", *_USD, ".vdb"
DEFAULT_FPS = 30
_FPS_RANGE = 1e-3, 1000
_FRAME_TOLERANCE = 1e-6  # Of a frame.

# Takes the frames, their times, the file to write, a scratch folder, and the file's final name.
_Write = Callable[[Iterable[Frame], Timeline, Path, Path, Path], None]


def is_asked_for(output: Path, fps: float | None) -> bool:
    """With no `fps`, a VDB is a file of numbers like any other."""
    return fps is not None or output.suffix.lower() in (".glb", *_USD)


def animate(
    source: Scene | Run,
    seconds: float | None,
    output: Path,
    fps: float | None,
    every: int | None = None,
    progress: Progress = no_progress,
    device: DeviceName | None = None,
    take: int | None = None,
) -> str:
    """Write a frame at the start, and `fps` more in each simulated second. Says what it wrote."""
    suffix, fps = output.suffix.lower(), DEFAULT_FPS if fps is None else fps
    _check(output, fps, every)
    write = _usd_writer() if suffix in _USD else glb.write
    span = span_of(source, seconds, None, device, take)
    if seconds is None or isinstance(source, Run):  # A scene's span is rounded to whole steps.
        seconds = max(span.end - span.start, 0)
    timeline = _timeline(seconds, fps)
    instants = _instants(span, timeline, progress)
    if suffix == ".vdb":
        written = _write_volumes(instants, span, output)
    else:
        frames = (frame_of(instant, span.view_at(instant.time)) for instant in instants)
        with (
            replacing(writable(output, SUFFIXES)) as draft,
            tempfile.TemporaryDirectory(
                ".part", ".", draft.parent, ignore_cleanup_errors=True
            ) as scratch,
        ):
            write(frames, timeline, draft, Path(scratch), output)
        written = str(output)
    span.warn()
    return f"{written}: {timeline.length} frames at {fps:g} a second"


def _check(output: Path, fps: float, every: int | None) -> None:
    if output.suffix.lower() not in SUFFIXES:
        names = ", ".join(SUFFIXES)
        raise SandboxError(f"{output}: --fps is for {names}: other files take --every")
    if every is not None:
        raise SandboxError("--every counts steps: an animation takes only --fps")
    least, most = _FPS_RANGE
    if not least <= fps <= most:
        raise SandboxError(f"--fps {fps:g}: expected frames a second from {least:g} to {most:g}")


def _usd_writer() -> _Write:
    if not find_spec("pxr"):
        raise MachineError(
            'A .usdc needs usd-core: pip install "particle-sandbox[usd]". '
            f"Here that is: {sys.executable} -m pip install usd-core. A .glb needs nothing more."
        )
    from sandbox.export.animation import usd

    return usd.write


def _timeline(seconds: float, fps: float) -> Timeline:
    length = math.floor(seconds * fps + _FRAME_TOLERANCE) + 1
    if length > limits.FRAMES:
        raise SandboxError(f"that is {length:,} frames, and the limit is {limits.FRAMES:,}")
    return Timeline(fps, length)


def _instants(span: Span, timeline: Timeline, progress: Progress) -> Iterator[Instant]:
    world, end = span.world, span.start + (timeline.length - 1) / timeline.fps
    for number in range(timeline.length):
        time = span.start + number / timeline.fps
        while (time - world.time) * world.scene.simulation.step_rate > 2:
            progress("Simulating", world.time / end)
            world.step()
        progress("Simulating", time / end if end else 1.0)
        yield instant_at(world, time)


def _write_volumes(instants: Iterable[Instant], span: Span, output: Path) -> str:
    if not span.is_edited:
        vdb.expect_gases(span.world, output)
    sequences.make_folder_for(output := sequences.with_numbers(output), SUFFIXES)
    with sequences.numbering(output) as add:
        for number, instant in enumerate(instants):
            add(number, partial(vdb.write_volumes, volumes_in(instant)))
    return f"{sequences.name_of(output, 0)} to {sequences.name_of(output, number).name}"
