"""Animated WebP."""

from pathlib import Path

from PIL import Image

from sandbox.export.pictures.clip import Clip
from sandbox.export.pictures.png import image_of
from sandbox.export.progress import Progress
from sandbox.files.access import replacing

_QUALITY = 90
_SHORT_FRAME = 10  # ms. Browsers show a frame that is no longer than this for 100.


class _Animation(Image.Image):
    """A lazy animation. Pillow loads a list of frames all at once, but seeks through this."""

    def __init__(self, clip: Clip) -> None:
        super().__init__()
        self._clip, self._at, self.n_frames = clip, -1, clip.length
        self.seek(0)

    def tell(self) -> int:
        return self._at

    def seek(self, frame: int) -> None:
        if frame > self._at:
            image = image_of(next(self._clip.frames), self._clip.transparent)
            self.im, self._mode, self._size, self._at = image.im, image.mode, image.size, frame


def warnings(clip: Clip) -> list[str]:
    if clip.length == 1 or min(clip.durations(1000)) > _SHORT_FRAME:
        return []
    return [
        f"Browsers slow down WebP frames of {_SHORT_FRAME} ms or less to 100 ms. "
        f"For them, use --fps {1000 // (_SHORT_FRAME + 1)} or less, or write WebM or MP4."
    ]


def write(path: Path, clip: Clip, progress: Progress) -> None:
    with replacing(path) as draft:
        _Animation(clip).save(
            draft,
            "WEBP",
            save_all=True,
            duration=clip.durations(1000),
            quality=_QUALITY,
            method=4,
            background=(0, 0, 0, 0),
        )
