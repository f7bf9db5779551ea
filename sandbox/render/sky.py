"""The sky, its stars and its clouds."""

from functools import cached_property
from statistics import NormalDist

import moderngl
import numpy as np

from sandbox.render.gpu import ResourceOwner, assign
from sandbox.scene.settings import Sky

_STARS = 6000


class SkyRenderer(ResourceOwner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._night = self.screen_pass("sky.frag", "FAR")
        self._day = self.screen_pass("sky.frag", "FAR", "SUN")
        random = np.random.default_rng(0)
        stars = np.column_stack([random.normal(size=(_STARS, 3)), random.random(_STARS)])
        stars[:, :3] /= np.linalg.norm(stars[:, :3], axis=1, keepdims=True)
        # Not instanced, as instances of four vertices leave vector lanes idle.
        corners = self.own(context.buffer(stars.astype(np.float32).repeat(4, axis=0)))
        quads = 4 * np.arange(_STARS)[:, None] + (0, 1, 2, 2, 1, 3)
        indices = self.own(context.buffer(quads.astype(np.uint32)))
        program = self.program("stars.vert", "stars.frag")
        self._stars = self.own(context.vertex_array(program, [(corners, "4f", "star")], indices))

    def draw(self, sky: Sky, has_stars: bool) -> None:
        """On the far plane, so that it costs nothing where the ground has been drawn."""
        self.context.depth_func = "<="
        self.context.enable_only(moderngl.DEPTH_TEST)
        (self._night if sky.stars else self._day).render()
        self.context.enable_only(moderngl.DEPTH_TEST | moderngl.BLEND)
        if sky.stars and has_stars:
            assign(self._stars.program, brightness=sky.stars)
            self._stars.render()
        if sky.clouds:
            level = -NormalDist().inv_cdf(min(sky.clouds, 0.9999))
            assign(self._clouds.program, cloud_level=level)
            self._clouds.render()
        self.context.depth_func = "<"

    @cached_property
    def _clouds(self) -> moderngl.VertexArray:
        return self.screen_pass("clouds.frag", "FAR")
