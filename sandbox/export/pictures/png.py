"""PNG stills and numbered sequences."""

from functools import partial
from pathlib import Path

from PIL import Image

from sandbox.compute.arrays import Array
from sandbox.export import sequences
from sandbox.export.pictures.clip import Clip
from sandbox.export.progress import Progress
from sandbox.files.access import replacing


def image_of(pixels: Array, transparent: bool) -> Image.Image:
    return Image.fromarray(pixels if transparent else pixels[..., :3])


def save_png(pixels: Array, path: Path, transparent: bool) -> None:
    with replacing(path) as draft:
        image_of(pixels, transparent).save(draft, "PNG")


def write(path: Path, clip: Clip, progress: Progress) -> None:
    [frame] = clip.frames
    save_png(frame, path, clip.transparent)


def write_numbered(pattern: Path, clip: Clip, first: int) -> str:
    """Returns a description of the files written."""
    with sequences.numbering(pattern) as add:
        for number, frame in enumerate(clip.frames, first):
            add(number, partial(image_of(frame, clip.transparent).save, format="PNG"))
    last = sequences.name_of(pattern, first + clip.length - 1)
    return f"{sequences.name_of(pattern, first)} to {last.name}"
