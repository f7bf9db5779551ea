"""The sky, its stars and its clouds."""

from functools import cached_property
from statistics import NormalDist

import moderngl
import numpy as np

from sandbox.render.frame import RenderRequest
from sandbox.render.gpu import ResourceOwner, assign
from sandbox.scene.settings import Sky

_STARS = 6000


class SkyRenderer(ResourceOwner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._night = self.screen_pass("sky.frag", vertex="sky.vert")
        self._day = self.screen_pass("sky.frag", "SUN", vertex="sky.vert")
        random = np.random.default_rng(0)
        stars = np.column_stack([random.normal(size=(_STARS, 3)), random.random(_STARS)])
        stars[:, :3] /= np.linalg.norm(stars[:, :3], axis=1, keepdims=True)
        stars = stars[np.argsort(-stars[:, 1])]
        self._risen_stars = int((stars[:, 1] > 0).sum())
        # Not instanced, as instances of four vertices leave vector lanes idle.
        corners = self.own(context.buffer(stars.astype(np.float32).repeat(4, axis=0)))
        quads = 4 * np.arange(_STARS)[:, None] + (0, 1, 2, 2, 1, 3)
        indices = self.own(context.buffer(quads.astype(np.uint32)))
        program = self.program("stars.vert", "stars.frag")
        self._stars = self.own(context.vertex_array(program, [(corners, "4f", "star")], indices))

    def draw(self, sky: Sky, request: RenderRequest) -> None:
        """On the far plane, so that it costs nothing where the ground has been drawn."""
        self.context.depth_func = "<="
        self.context.enable_only(moderngl.DEPTH_TEST)
        (self._night if sky.stars else self._day).render()
        self.context.enable_only(moderngl.DEPTH_TEST | moderngl.BLEND)
        # Stars are lost in a coarse reflection, and cost as much there.
        if sky.stars and (not request.is_reflection or request.quality.reflection_scale == 1):
            assign(self._stars.program, brightness=sky.stars)
            self._stars.render(vertices=6 * (self._risen_stars if request.sees_ground else _STARS))
        if sky.clouds:
            level = -NormalDist().inv_cdf(min(sky.clouds, 0.9999))
            assign(self._clouds.program, cloud_level=level)
            self._clouds.render()
        self.context.depth_func = "<"

    @cached_property
    def _clouds(self) -> moderngl.VertexArray:
        return self.screen_pass("clouds.frag", vertex="sky.vert")
