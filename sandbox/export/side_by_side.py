"""Joining the frames of two runs into one picture, each with its label."""

from collections.abc import Iterable, Iterator

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sandbox.compute.arrays import Array
from sandbox.files.access import font_folder

_DIVIDER = (112, 112, 112, 255)
_TEXT_SHARE = 1 / 26  # Of a frame's height.


def joined(left: Iterable[Array], right: Iterable[Array], labels: list[str]) -> Iterator[Array]:
    """Frames are (height, width, 4) bytes, and the result is twice as wide."""
    overlay = None
    for pair in zip(left, right, strict=True):
        picture = Image.fromarray(np.hstack(pair))
        overlay = overlay or _overlay(picture.size, labels)
        yield np.array(Image.alpha_composite(picture, overlay))


def _overlay(size: tuple[int, int], labels: list[str]) -> Image.Image:
    image, (width, height) = Image.new("RGBA", size), size
    canvas, points = ImageDraw.Draw(image), max(height * _TEXT_SHARE, 9)
    font = ImageFont.truetype(font_folder() / "Roboto" / "Roboto-Regular.ttf", points)
    canvas.rectangle((width // 2 - 1, 0, width // 2, height), _DIVIDER)
    for side, label in enumerate(labels):
        place = width * (side + 0.5) / 2, height - points
        box = np.add(canvas.textbbox(place, label, font, "md"), np.repeat([-0.4, 0.4], 2) * points)
        canvas.rounded_rectangle(box.tolist(), points / 4, (16, 18, 20, 200))
        canvas.text(place, label, "white", font, "md")
    return image
