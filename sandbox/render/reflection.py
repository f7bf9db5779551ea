"""The ground's planar reflection: the scene again, as a camera under the ground sees it."""

from functools import cached_property

import moderngl

from sandbox.render.frame import RenderRequest
from sandbox.render.gpu import UNITS, ResourceOwner
from sandbox.render.quality import Quality
from sandbox.render.targets import Targets


def mirrored_request(request: RenderRequest) -> RenderRequest | None:
    """The picture that the ground mirrors, pixel for pixel, if it is seen and mirrors any."""
    ground, quality = request.instant.scene.ground, request.quality
    if not (ground and ground.reflection and request.sees_ground):
        return None
    return request._replace(
        camera=request.camera.mirrored_in(ground.height),
        quality=quality._replace(scale=quality.scale * quality.reflection_scale),
        is_reflection=True,
    )


class Reflection(ResourceOwner):
    """The targets of that picture, for one size and quality."""

    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._targets: Targets | None = None

    def targets_for(self, request: RenderRequest) -> Targets:
        targets, size, quality = self._targets, request.drawn_size, request.quality
        if targets is None or (targets.size, targets.quality) != (size, quality):
            self.discard(targets)
            targets = self._targets = self.own(Targets(self.context, size, quality))
        return targets

    def discard_targets(self) -> None:
        """While nothing is mirrored. They can be as large as those of the picture itself."""
        self.discard(self._targets)
        self._targets = None

    def finish(self) -> None:
        """Once it is drawn, and its camera is still in use."""
        assert self._targets
        targets = self._targets
        _blur(targets.hdr, targets.quality)
        if targets.quality.reflection_taps > 1:
            leverage, target = targets.leverage
            self.context.enable_only(moderngl.NOTHING)
            target.use()
            targets.depth.use(UNITS["solid_depth"])
            self._measure.render()
            _blur(leverage, targets.quality)

    def bind(self) -> None:
        """Just before the ground is drawn, as solids use the same units."""
        assert self._targets
        self._targets.hdr.use(UNITS["reflection_map"])
        if self._targets.quality.reflection_taps > 1:
            self._targets.leverage[0].use(UNITS["leverage_map"])

    @cached_property
    def _measure(self) -> moderngl.VertexArray:
        return self.screen_pass("reflection_leverage.frag")


def _blur(texture: moderngl.Texture, quality: Quality) -> None:
    texture.build_mipmaps(max_level=6 if quality.reflection_taps > 1 else 3)
    texture.filter = quality.mipmap_filter
