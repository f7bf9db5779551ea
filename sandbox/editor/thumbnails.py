"""The bundled scenes' pictures, as textures."""

from collections.abc import Callable

import numpy as np
from imgui_bundle import imgui
from PIL import Image

from sandbox.compute.arrays import Array
from sandbox.editor.catalogue import Listing

_EACH_FRAME = 8  # More would hold a frame up.
_BLANK = 0xFF1C1816
Point = tuple[float, float]


class Thumbnails:
    def __init__(self, upload: Callable[[Array], int]) -> None:
        self._upload = upload
        self._textures: dict[str, int] = {}
        self._frame = self._read = 0

    def draw(self, listing: Listing, low: Point, high: Point, rounding: float) -> None:
        """Into the current window. A picture is read when it first comes into view."""
        if not imgui.is_rect_visible(low, high):
            return
        canvas = imgui.get_window_draw_list()
        if (texture := self._texture(listing)) is None:
            canvas.add_rect_filled(low, high, _BLANK, rounding)
        else:
            whole = (0, 0), (1, 1)
            image = imgui.ImTextureRef(texture)
            canvas.add_image_rounded(image, low, high, *whole, 0xFFFFFFFF, rounding)

    def _texture(self, listing: Listing) -> int | None:
        if self._frame != imgui.get_frame_count():
            self._frame, self._read = imgui.get_frame_count(), 0
        is_wanted = listing.name not in self._textures and self._read < _EACH_FRAME
        if is_wanted and listing.thumbnail.is_file():
            with Image.open(listing.thumbnail) as image:
                self._textures[listing.name] = self._upload(np.asarray(image.convert("RGBA")))
            self._read += 1
        return self._textures.get(listing.name)
