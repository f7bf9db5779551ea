from pathlib import Path

import numpy as np
from PIL import GifImagePlugin, Image

from sandbox.errors import SandboxError
from sandbox.export.pictures.clip import Clip
from sandbox.export.pictures.palette import Palette, thresholds
from sandbox.export.progress import Progress, counted
from sandbox.export.spool import spooled
from sandbox.files.access import replacing

_FASTEST = 50  # 1/s. Browsers slow down anything faster to 10.
_SLOWEST = 0.01  # 1/s. A delay has 16 bits.
_CLEAR = 255  # The index that shows what is beneath.
_KEEP, _ERASE = 1, 2  # What becomes of a frame when the next is due.


def check(fps: float | None, transparent: bool) -> None:
    if fps and not _SLOWEST <= fps <= _FASTEST:
        raise SandboxError(
            f"--fps {fps:g}: a GIF plays from {_SLOWEST} to {_FASTEST} frames a second, "
            "and most evenly at 25 or 50"
        )


def remarks(clip: Clip) -> list[str]:
    remark = "A GIF has no partial alpha, so it is dithered. WebP and WebM keep it."
    return [remark] * clip.transparent


def write(path: Path, clip: Clip, progress: Progress) -> None:
    with spooled(clip.frames, path) as spool, replacing(path) as draft, draft.open("wb") as file:
        palette, noise, shown = Palette.of(spool, _CLEAR), thresholds(clip.size), None
        frames = counted(spool, len(spool), "Encoding", progress)
        for frame, hundredths in zip(frames, clip.durations(100), strict=True):
            indices = palette.dithered(frame, noise)
            # A pixel that is as it was is left clear, which packs far smaller.
            is_clear = frame[..., 3] <= 255 * noise if clip.transparent else indices == shown
            image = Image.fromarray(np.where(is_clear, _CLEAR, indices).astype(np.uint8))
            image.putpalette(palette.colors.tobytes().ljust(768, b"\0"))
            if shown is None:
                settings = {"loop": 0, "optimize": False, "background": _CLEAR}
                file.writelines(GifImagePlugin.getheader(image, info=settings)[0])
            fate = _ERASE if clip.transparent else _KEEP
            details = {"duration": 10 * hundredths, "disposal": fate}
            details |= {"transparency": _CLEAR} if clip.transparent or shown is not None else {}
            file.writelines(GifImagePlugin.getdata(image, (0, 0), **details))
            shown = indices
        file.write(b";")
