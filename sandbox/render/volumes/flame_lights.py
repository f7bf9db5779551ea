"""Point lights that stand for a volume's flames. They are found on the GPU, and stay there."""

from typing import Any

import moderngl

from sandbox.render.gpu import UNITS, ResourceOwner, assign

PER_VOLUME = 4
_COLUMNS = 16  # Along X and along Z.


class FlameLights(ResourceOwner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._sum_columns = self.screen_pass("flame_columns.frag")
        self._sum_quarters = self.screen_pass("flame_lights.frag")
        self._sums = [self.own(context.texture((_COLUMNS,) * 2, 4, dtype="f4")) for _ in range(2)]
        self._columns = self.own(context.framebuffer(self._sums))
        texels = self.own(context.texture((2 * PER_VOLUME, 1), 4, dtype="f4"))
        self._lights = self.own(context.framebuffer([texels]))

    def find(self, uniforms: dict[str, Any]) -> moderngl.Framebuffer:
        """Of the bricks that are bound. It holds a row of `flames`, as in `frame.glsl`."""
        self._columns.use()
        assign(self._sum_columns.program, columns=_COLUMNS)
        self._sum_columns.render()
        self._lights.use()
        self._sums[0].use(UNITS["source"])
        self._sums[1].use(UNITS["coverage_map"])
        assign(self._sum_quarters.program, **uniforms)
        self._sum_quarters.render()
        return self._lights
