"""The map of the sunlight that gets through gases and translucent particles."""

from collections.abc import Iterator
from contextlib import contextmanager

import moderngl

from sandbox.render.gpu import PREMULTIPLIED, UNITS, ResourceOwner


class SmokeShadow(ResourceOwner):
    """It has its own frustum, around them. `smoke_depth` in `lighting.glsl` reads it."""

    def __init__(self, context: moderngl.Context, side: int) -> None:
        super().__init__(context)
        self.side = side
        self._map = self.own(context.texture((side, side), 4, dtype="f4"))
        self._map.repeat_x = self._map.repeat_y = False
        self._target = self.own(context.framebuffer([self._map]))

    @contextmanager
    def summing(self) -> Iterator[None]:
        """What is drawn within this is added up. The map is then bound."""
        self._target.use()
        self._target.clear()
        self.context.enable_only(moderngl.BLEND)
        self.context.blend_func = moderngl.ONE, moderngl.ONE
        self.context.blend_equation = moderngl.FUNC_ADD, moderngl.MAX
        try:
            yield
        finally:
            self.context.blend_equation = moderngl.FUNC_ADD, moderngl.FUNC_ADD
            self.context.blend_func = PREMULTIPLIED
        self._map.use(UNITS["smoke_shadow_map"])
