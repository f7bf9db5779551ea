"""Drawing `Text`, from a texture for each string."""

from collections.abc import Sequence
from functools import cache

import moderngl
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sandbox.appearance.items import Text
from sandbox.compute.arrays import Array
from sandbox.files.access import font_folder
from sandbox.render.gpu import UNITS, ResourceOwner, assign
from sandbox.render.surfaces import fitted_texture

_LINE_HEIGHT = 96  # pixels
_MAX_LENGTH = 400  # characters


class TextRenderer(ResourceOwner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._quad = self.bufferless(self.program("text.vert", "text.frag"))
        self._items: Sequence[Text] = ()
        self._textures: dict[str, tuple[moderngl.Texture, tuple[int, ...]]] = {}

    def prepare(self, items: Sequence[Text]) -> None:
        self._items, stale = items, self._textures
        strings = {item.text for item in items}
        self._textures = {
            text: stale.pop(text) if text in stale else self._rasterize(text) for text in strings
        }
        for texture, _ in stale.values():
            self.discard(texture)

    def draw(self) -> None:
        for item in self._items:
            texture, (rows, columns, _) = self._textures[item.text]
            texture.use(UNITS["source"])
            assign(
                self._quad.program,
                position=item.position,
                extent=(columns * item.size / _LINE_HEIGHT, rows * item.size / _LINE_HEIGHT),
                anchor=item.anchor,
                albedo=item.color,
            )
            self._quad.render(moderngl.TRIANGLE_STRIP, vertices=4)

    def _rasterize(self, text: str) -> tuple[moderngl.Texture, tuple[int, ...]]:
        pixels = _coverage(text[:_MAX_LENGTH])
        return self.own(fitted_texture(self.context, pixels)), pixels.shape


def _coverage(text: str) -> Array:
    lines, margin = text.split("\n"), _LINE_HEIGHT // 8
    width = max(_font().getlength(line) for line in lines)
    image = Image.new("L", (round(width) + 2 * margin, _LINE_HEIGHT * len(lines) + 2 * margin))
    for number, line in enumerate(lines):
        middle = image.width / 2, margin + (number + 0.5) * _LINE_HEIGHT
        ImageDraw.Draw(image).text(middle, line, 255, _font(), anchor="mm")
    return np.asarray(image)[..., None]


@cache
def _font() -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font_folder() / "Roboto" / "Roboto-Regular.ttf", 0.8 * _LINE_HEIGHT)
