import os
import re
import sys
from pathlib import Path
from typing import Annotated

from sandbox.cli.options import (
    DEVICE_HELP,
    CompareOption,
    SeedOption,
    SetOption,
    SourceArgument,
    compared,
    device_from,
    flag,
    option,
    source_from,
)
from sandbox.errors import SandboxError
from sandbox.files.access import as_typed, writing_to
from sandbox.files.escaping import as_file_name
from sandbox.simulation.devices import DeviceName
from sandbox.world.devices import choose_device

_OUTPUTS = "A PNG, GIF, WebP, MP4 or WebM file; or numbered PNGs, as name-%04d.png or a folder/."


def render(
    scene: SourceArgument,
    output: Annotated[str, option("OUT", _OUTPUTS, "--output", "-o")],
    start: Annotated[
        float | None, option("S", "The first frame. By default 0, or render.poster for one PNG.")
    ] = None,
    seconds: Annotated[
        float | None, option("S", "By default, until the effect is over, or else 4.")
    ] = None,
    fps: Annotated[float | None, option("N", "By default 30, or 25 for a GIF.")] = None,
    size: Annotated[
        str | None, option("WxH", "In pixels. By default 1280x720, or 256x256 for a sheet's cell.")
    ] = None,
    transparent: Annotated[bool, flag("--transparent", "Leave out sky, ground and fog.")] = False,
    loop: Annotated[bool, flag("--loop", "Prewarm, and make the end join the start.")] = False,
    sheet: Annotated[
        str | None, option("CxR", "A sprite sheet of these columns and rows, with a JSON.")
    ] = None,
    padding: Annotated[int, option("N", "Pixels around each cell of a sheet.")] = 0,
    ortho: Annotated[bool, flag("--ortho", "Use an orthographic camera.")] = False,
    fit: Annotated[bool, flag("--fit", "Frame the effect, through its whole life.")] = False,
    mute: Annotated[bool, flag("--mute", "Leave the sound out of an MP4 or a WebM.")] = False,
    assignments: SetOption = None,
    seed: SeedOption = None,
    device: Annotated[
        str | None, option("NAME", f"{DEVICE_HELP} By default cpu, or a run's own.")
    ] = None,
    compare: CompareOption = None,
) -> None:
    """Draw a picture, a clip or a sprite sheet. It needs no display."""
    source = source_from(scene, assignments, seed)

    from sandbox.cli.progress_bar import progress_bar
    from sandbox.export.frame_renderer import render_job
    from sandbox.export.job import Job
    from sandbox.export.pictures.sheet import Grid

    if padding and sheet is None:
        raise SandboxError("--padding is for a --sheet")
    job = Job(
        source,
        _target(output, Path(scene).stem, is_sheet=sheet is not None),
        start,
        seconds,
        fps,
        None if size is None else _pair("--size", size, "a width and a height, such as 1280x720"),
        transparent,
        loop,
        None
        if sheet is None
        else Grid(*_pair("--sheet", sheet, "columns and rows, such as 8x8"), padding),
        orthographic=ortho,
        fit=fit,
        mute=mute,
        compared=compared(source, compare),
        device=None if device is None else _available(device_from(device)),
    )
    with progress_bar() as progress:
        report = render_job(job, progress)
    print(report.summary)
    for warning in report.warnings:
        print(warning, file=sys.stderr)


def _available(name: DeviceName) -> DeviceName:
    """With no GPU, `gpu` is an error, and `auto` is the CPU with no more said."""
    choice = choose_device(name)
    return name if choice.gpu or choice.is_failure else "cpu"


def _target(output: str, name: str, is_sheet: bool) -> Path:
    path = as_typed(output)
    if output.endswith(("/", os.sep)) or (not path.suffix and os.path.isdir(path)):  # noqa: PTH112
        with writing_to(path):
            path.mkdir(parents=True, exist_ok=True)
        return path / (as_file_name(name) + (".png" if is_sheet else "-%04d.png"))
    return path


def _pair(name: str, text: str, expected: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"\s*(\d{1,18})\s*[x×]\s*(\d{1,18})\s*", text, re.IGNORECASE)):
        raise SandboxError(f"{name} {text}: expected {expected}")
    return int(found[1]), int(found[2])
