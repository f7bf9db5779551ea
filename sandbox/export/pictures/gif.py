"""Animated GIF, written a frame at a time with one shared palette."""

from pathlib import Path

import numpy as np
from PIL import GifImagePlugin, Image

from sandbox.errors import SandboxError
from sandbox.export.pictures.clip import Clip
from sandbox.export.pictures.palette import Palette, thresholds
from sandbox.export.progress import Progress, with_progress
from sandbox.export.spool import spooled
from sandbox.files.access import replacing

_MAX_FPS = 50  # 1/s. Browsers slow down anything faster to 10.
_MIN_FPS = 0.01  # 1/s. A delay has 16 bits.
_TRANSPARENT = 255  # The transparent palette index.
_KEEP, _ERASE = 1, 2  # GIF disposal methods.


def check(fps: float | None, transparent: bool) -> None:
    if fps and not _MIN_FPS <= fps <= _MAX_FPS:
        raise SandboxError(
            f"--fps {fps:g}: a GIF plays from {_MIN_FPS} to {_MAX_FPS} frames a second, "
            "and most evenly at 25 or 50"
        )


def warnings(clip: Clip) -> list[str]:
    warning = "A GIF has no partial alpha, so it is dithered. WebP and WebM keep it."
    return [warning] * clip.transparent


def write(path: Path, clip: Clip, progress: Progress) -> None:
    with spooled(clip.frames, path) as spool, replacing(path) as draft, draft.open("wb") as file:
        palette, noise, shown = Palette.of(spool, _TRANSPARENT), thresholds(clip.size), None
        frames = with_progress(spool, len(spool), "Encoding", progress)
        for frame, hundredths in zip(frames, clip.durations(100), strict=True):
            indices = palette.dithered(frame, noise)
            # An unchanged pixel is left transparent, which compresses far better.
            is_clear = frame[..., 3] <= 255 * noise if clip.transparent else indices == shown
            image = Image.fromarray(np.where(is_clear, _TRANSPARENT, indices).astype(np.uint8))
            image.putpalette(palette.colors.tobytes().ljust(768, b"\0"))
            if shown is None:
                settings = {"loop": 0, "optimize": False, "background": _TRANSPARENT}
                file.writelines(GifImagePlugin.getheader(image, info=settings)[0])
            disposal = _ERASE if clip.transparent else _KEEP
            details = {"duration": 10 * hundredths, "disposal": disposal}
            details |= (
                {"transparency": _TRANSPARENT} if clip.transparent or shown is not None else {}
            )
            file.writelines(GifImagePlugin.getdata(image, (0, 0), **details))
            shown = indices
        file.write(b";")
