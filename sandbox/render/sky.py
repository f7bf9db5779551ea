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
        self._sky = self.screen_pass("sky.frag")
        random = np.random.default_rng(0)
        stars = np.column_stack([random.normal(size=(_STARS, 3)), random.random(_STARS)])
        stars[:, :3] /= np.linalg.norm(stars[:, :3], axis=1, keepdims=True)
        content = [(self.own(context.buffer(stars.astype(np.float32))), "4f/i", "star")]
        self._stars = self.own(
            context.vertex_array(self.program("stars.vert", "stars.frag"), content)
        )

    def draw(self, sky: Sky, has_stars: bool) -> None:
        self.context.enable_only(moderngl.NOTHING)
        assign(self._sky.program, sun_disc=float(not sky.stars))
        self._sky.render()
        self.context.enable_only(moderngl.BLEND)
        if sky.stars and has_stars:
            assign(self._stars.program, brightness=sky.stars)
            self._stars.render(moderngl.TRIANGLE_STRIP, vertices=4, instances=_STARS)
        if sky.clouds:
            level = -NormalDist().inv_cdf(min(sky.clouds, 0.9999))
            assign(self._clouds.program, cloud_level=level)
            self._clouds.render()

    @cached_property
    def _clouds(self) -> moderngl.VertexArray:
        return self.screen_pass("clouds.frag")
