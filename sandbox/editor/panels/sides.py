"""The two sides of a comparison: where each is on the screen, and its label."""

import math
from dataclasses import replace
from typing import NamedTuple

from imgui_bundle import imgui

from sandbox.editor import theme
from sandbox.editor.state import EditorState
from sandbox.scene.comparing import label_of
from sandbox.scene.view import View

COLORS = ("#58b8ff", "#ff6a58")  # Of the left and the right, here and in plots.
_ASPECT = 1.1  # Of the part of the scene's picture that a side keeps in view.


class Sides(NamedTuple):
    """In UI points. Each side's picture goes on under the panels, to the window's edge."""

    left: float
    right: float
    window: tuple[float, float]

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    def left_view(self, view: View) -> View:
        """For a picture of the whole window, so that picking works as usual."""
        return self._fitted(view, (self.left + self.middle) / self.window[0] - 1)

    def right_view(self, view: View) -> View:
        """For a picture from the middle on."""
        return self._fitted(view, (self.right - self.middle) / (self.window[0] - self.middle) - 1)

    def _fitted(self, view: View, lens_shift: float) -> View:
        fit = min(max((self.middle - self.left) / (_ASPECT * self.window[1]), 0.2), 0.85)
        return replace(view, fov=2 * math.atan(math.tan(view.fov / 2) / fit), lens_shift=lens_shift)


def show_labels(editor: EditorState, sides: Sides, bottom: float) -> None:
    if not (twin := editor.playback.comparison.twin):
        return
    canvas, width = imgui.get_background_draw_list(), sides.middle - sides.left
    canvas.add_line((sides.middle, 0), (sides.middle, sides.window[1]), 0xFF707070, 2)
    for side, (world, color) in enumerate(zip((editor.world, twin.world), COLORS, strict=True)):
        lines = [*label_of(world.scene, twin.values).split("\n"), *world.messages[:side]]
        text = "\n".join(theme.fitted(line, width - 20) for line in lines)
        centre = sides.left + (side + 0.5) * width, bottom - 8 - imgui.calc_text_size(text).y / 2
        theme.tag(text, centre, theme.tint(color))
