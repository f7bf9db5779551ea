"""Files of pictures, a module for each format."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from sandbox.export.pictures import gif, png, video, webp
from sandbox.export.pictures.clip import Clip
from sandbox.export.progress import Progress


class Format(NamedTuple):
    write: Callable[[Path, Clip, Progress], None]
    default_fps: float = 30
    # Takes the requested fps and transparency, and raises if the format cannot meet them.
    check: Callable[[float | None, bool], None] = lambda *_: None
    # Warnings for the user about a clip in this format.
    warnings: Callable[[Clip], list[str]] = lambda _: []
    has_sound: bool = False


FORMATS = {
    ".png": Format(png.write),
    ".gif": Format(gif.write, 25, gif.check, gif.warnings),
    ".webp": Format(webp.write, warnings=webp.warnings),
    ".mp4": Format(
        video.MP4.write, check=video.MP4.check, warnings=video.MP4.warnings, has_sound=True
    ),
    ".webm": Format(video.WEBM.write, check=video.WEBM.check, has_sound=True),
}
