"""The map of the sunlight that gets through smoke. It has its own frustum, around the volumes."""

import math
from collections.abc import Iterable
from typing import Any

import moderngl
import numpy as np

from sandbox.compute.arrays import Array
from sandbox.maths.vec import Vec
from sandbox.render import shadow_frustum
from sandbox.render.gpu import PREMULTIPLIED, UNITS, ResourceOwner, assign

_SIDE_STEP, _LONGEST_SIDE = 64, 1024  # texels


class SmokeShadow(ResourceOwner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._triangle = self.screen_pass("gas_shadow.frag")
        self._create(_SIDE_STEP)

    def fit(self, toward_sun: Vec, bounds: Array, finest: float) -> dict[str, Any]:
        """Fields of the frame's block, for corners, (2, 3), and features of `finest` metres."""
        needed = 1.5 * np.linalg.norm(bounds[1] - bounds[0]) / finest
        side = min(math.ceil(needed / _SIDE_STEP) * _SIDE_STEP, _LONGEST_SIDE)
        if side != self._map.width:
            self.discard(self._target)
            self.discard(self._map)
            self._create(side)
        projection = shadow_frustum.fitted(toward_sun, bounds, side)["shadow_projection"]
        assign(self._triangle.program, unprojection=tuple(np.linalg.inv(projection).flat))
        return {"smoke_projection": projection, "has_smoke_shadow": True}

    def draw(self, volumes: Iterable[dict[str, Any]]) -> None:
        """Each volume's grids must be bound as its uniforms are yielded. It binds the map."""
        self._target.use()
        self._target.clear()
        self.context.enable_only(moderngl.BLEND)
        self.context.blend_func = moderngl.ONE, moderngl.ONE
        self.context.blend_equation = moderngl.FUNC_ADD, moderngl.MAX
        for uniforms in volumes:
            assign(self._triangle.program, **uniforms)
            self._triangle.render()
        self.context.blend_equation = moderngl.FUNC_ADD, moderngl.FUNC_ADD
        self.context.blend_func = PREMULTIPLIED
        self._map.use(UNITS["smoke_shadow_map"])

    def _create(self, side: int) -> None:
        self._map = self.own(self.context.texture((side, side), 4, dtype="f4"))
        self._map.repeat_x = self._map.repeat_y = False
        self._target = self.own(self.context.framebuffer([self._map]))
