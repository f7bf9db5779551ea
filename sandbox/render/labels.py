"""Text in the scene."""

from collections.abc import Iterable
from functools import cache

import moderngl
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sandbox.compute.arrays import Array
from sandbox.files.access import font_folder
from sandbox.maths import colors
from sandbox.render.gpu import UNITS, Owner, assign
from sandbox.render.surfaces import fitted_texture
from sandbox.scene.marks import Words

_LINE = 96  # pixels
_LONGEST = 400  # characters


class Labels(Owner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._quad = self.bufferless(self.program("label.vert", "label.frag"))
        self._textures: dict[str, tuple[moderngl.Texture, tuple[int, ...]]] = {}

    def draw(self, writing: Iterable[tuple[str, Iterable[Words]]]) -> None:
        """Each part of `writing` is a colour, and what is written in it."""
        stale, self._textures = self._textures, {}
        for color, words in writing:
            for text, position, size, anchor in words:
                if text not in self._textures:
                    self._textures[text] = stale.pop(text) if text in stale else self._print(text)
                texture, (rows, columns, _) = self._textures[text]
                texture.use(UNITS["source"])
                extent = (columns * size / _LINE, rows * size / _LINE)
                albedo = colors.linear(color)
                assign(
                    self._quad.program, place=position, extent=extent, anchor=anchor, albedo=albedo
                )
                self._quad.render(moderngl.TRIANGLE_STRIP, vertices=4)
        for texture, _ in stale.values():
            self.discard(texture)

    def _print(self, text: str) -> tuple[moderngl.Texture, tuple[int, ...]]:
        pixels = _coverage(text[:_LONGEST])
        return self.own(fitted_texture(self.context, pixels)), pixels.shape


def _coverage(text: str) -> Array:
    lines, margin = text.split("\n"), _LINE // 8
    width = max(_font().getlength(line) for line in lines)
    image = Image.new("L", (round(width) + 2 * margin, _LINE * len(lines) + 2 * margin))
    for number, line in enumerate(lines):
        middle = image.width / 2, margin + (number + 0.5) * _LINE
        ImageDraw.Draw(image).text(middle, line, 255, _font(), anchor="mm")
    return np.asarray(image)[..., None]


@cache
def _font() -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font_folder() / "Roboto" / "Roboto-Regular.ttf", 0.8 * _LINE)
