"""The sky, its stars, and the ground."""

import moderngl
import numpy as np

from sandbox.maths import colors
from sandbox.render.gpu import ResourceOwner, assign
from sandbox.scene.document import Scene

_STARS = 6000


class Backdrop(ResourceOwner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._sky = self.screen_pass("sky.frag")
        # A software renderer pays for a branch that is not taken, so shadows are variants.
        self._grounds = [
            self.bufferless(self.program("ground.vert", "ground.frag", *defines))
            for defines in ((), ("SHADOWS", "DRY"), ("SHADOWS",))
        ]
        random = np.random.default_rng(0)
        stars = np.column_stack([random.normal(size=(_STARS, 3)), random.random(_STARS)])
        stars[:, :3] /= np.linalg.norm(stars[:, :3], axis=1, keepdims=True)
        content = [(self.own(context.buffer(stars.astype(np.float32))), "4f/i", "star")]
        self._stars = self.own(
            context.vertex_array(self.program("stars.vert", "stars.frag"), content)
        )

    def draw(self, scene: Scene, has_shadows: bool, has_soft_shadows: bool) -> None:
        """Soft shadows are those of liquid and smoke."""
        if sky := scene.sky:
            self.context.enable_only(moderngl.NOTHING)
            assign(
                self._sky.program,
                zenith=colors.linear(sky.zenith),
                horizon=colors.linear(sky.horizon),
            )
            assign(self._sky.program, sun_disc=float(not sky.stars))
            self._sky.render()
        if sky and sky.stars:
            self.context.enable_only(moderngl.BLEND)
            assign(self._stars.program, brightness=sky.stars)
            self._stars.render(moderngl.TRIANGLE_STRIP, vertices=4, instances=_STARS)
        if ground := scene.ground:
            # It is culled from below, so that it never hides the scene.
            self.context.enable_only(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
            plane = self._grounds[2 if has_soft_shadows else has_shadows]
            assign(
                plane.program,
                albedo=colors.linear(ground.color),
                grid=ground.grid,
                mottle=ground.mottle,
            )
            plane.render(moderngl.TRIANGLE_FAN, vertices=6)
