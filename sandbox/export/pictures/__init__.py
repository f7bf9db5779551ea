"""Files of pictures, a module for each format."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from sandbox.export.pictures import gif, png, video, webp
from sandbox.export.pictures.clip import Clip
from sandbox.export.progress import Progress


class Format(NamedTuple):
    write: Callable[[Path, Clip, Progress], None]
    usual_fps: float = 30
    # Given frames a second, if they were asked for, and whether it is transparent. It may raise.
    check: Callable[[float | None, bool], None] = lambda *_: None
    # What users should know about a clip in this format.
    remarks: Callable[[Clip], list[str]] = lambda _: []


FORMATS = {
    ".png": Format(png.write),
    ".gif": Format(gif.write, 25, gif.check, gif.remarks),
    ".webp": Format(webp.write, remarks=webp.remarks),
    ".mp4": Format(video.MP4.write, check=video.MP4.check, remarks=video.MP4.remarks),
    ".webm": Format(video.WEBM.write, check=video.WEBM.check),
}
