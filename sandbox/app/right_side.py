"""Drawing the right side of a comparison, over the window's picture."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import moderngl

from sandbox.editor.overlay import Overlay
from sandbox.editor.playback import Playback
from sandbox.render.camera import matrices_of
from sandbox.render.frame import RenderRequest
from sandbox.render.pipeline import Pipeline
from sandbox.render.quality import Quality


class RightSide:
    def __init__(self, context: moderngl.Context, overlay: Overlay, playback: Playback) -> None:
        self._context, self._overlay, self._playback = context, overlay, playback
        self._has_picture = False

    @cached_property
    def _pipeline(self) -> Pipeline:
        """Its own, as a pipeline keeps one world's meshes, and the depths that picking reads."""
        return Pipeline(self._context)

    def draw(self, screen: moderngl.Framebuffer, quality: Quality) -> None:
        sides, twin = self._overlay.sides, self._playback.comparison.twin
        self._has_picture = bool(sides and twin)
        if sides and twin:
            with _from_on(screen, sides.middle / sides.window[0]):
                size = screen.viewport[2:]
                camera = matrices_of(sides.right_view(self._playback.view), size)
                self._pipeline.draw(RenderRequest(twin.instant(), camera, size, quality), screen)

    def present(self, screen: moderngl.Framebuffer) -> None:
        """The last picture again."""
        if self._has_picture and (sides := self._overlay.sides):
            with _from_on(screen, sides.middle / sides.window[0]):
                self._pipeline.present(screen)


@contextmanager
def _from_on(screen: moderngl.Framebuffer, share: float) -> Iterator[None]:
    """Narrow the viewport to what lies right of a share of its width."""
    whole = _, _, width, height = screen.viewport
    left = min(round(share * width), width - 1)
    screen.viewport = left, 0, width - left, height
    try:
        yield
    finally:
        screen.viewport = whole
