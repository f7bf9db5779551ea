"""Ambient occlusion, from the depth buffer."""

import moderngl

from sandbox.render.gpu import PREMULTIPLIED, UNITS, ResourceOwner, assign
from sandbox.render.targets import Targets
from sandbox.scene.settings import Render

_MULTIPLY = moderngl.ONE, moderngl.SRC_ALPHA, moderngl.ZERO, moderngl.ONE  # The colour alone.


class Occlusion(ResourceOwner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._sample = self.screen_pass("occlusion.frag")
        self._blur = self.screen_pass("occlusion_filter.frag")
        self._apply = self.screen_pass("occlusion_filter.frag", "APPLY")

    def darken(self, targets: Targets, settings: Render) -> None:
        """Once all that is opaque is drawn. It leaves alpha as it is."""
        (noisy, first), (smooth, second) = targets.occlusion
        for triangle in (self._sample, self._blur, self._apply):
            assign(
                triangle.program,
                coarseness=targets.quality.occlusion_spacing,
                samples=targets.quality.occlusion_samples,
                radius=settings.occlusion_radius,
                exponent=2 * settings.occlusion,
            )
        self.context.enable_only(moderngl.NOTHING)
        targets.depth.use(UNITS["solid_depth"])
        first.use()
        self._sample.render()
        second.use()
        noisy.use(UNITS["source"])
        self._blur.render()

        targets.without_depth.use()
        smooth.use(UNITS["source"])
        self.context.enable_only(moderngl.BLEND)
        self.context.blend_func = _MULTIPLY  # type: ignore[assignment]
        self._apply.render()
        self.context.blend_func = PREMULTIPLIED
