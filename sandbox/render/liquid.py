"""Screen-space fluid rendering (van der Laan, Green and Sainz, 2009), and whitewater."""

import moderngl

from sandbox.render.frame import RenderRequest
from sandbox.render.gpu import PREMULTIPLIED, UNITS, ResourceOwner, Shader, assign
from sandbox.render.layers import Draw
from sandbox.render.smoothing import DepthSmoother, Sweep
from sandbox.render.targets import (
    LIQUID_SHADOW_COARSENESS,
    VOLUME_COARSENESS,
    Targets,
    cover_particles,
)

SURFACE = Shader("drop_surface.vert", "drop_surface.frag")
_VOLUME = Shader("drop_volume.vert", "drop_volume.frag")
_SHADOW = _VOLUME._replace(defines=("SHADOW_PASS",))
_WHITEWATER = Shader("whitewater.vert", "whitewater.frag", ("SHADOWS", "WET"))
_SWEEPS = Sweep(3.5, 2.5, rounding=0.35), Sweep(2.0, 3.0, rounding=0.5), Sweep(0.5, 10.0)


class LiquidRenderer(ResourceOwner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._smoother = self.own(DepthSmoother(context))
        self._blur = self.screen_pass("blur_volume.frag")
        self._light = self.screen_pass("liquid.frag", "SHADOWS", "FAR")
        self._shadow = self.screen_pass("liquid_shadow.frag")
        self._depth = self.screen_pass("liquid_depth.frag")

    def draw_shadow(self, draw: Draw, targets: Targets) -> None:
        """After the shadow map, which must be bound. It leaves its own bound too."""
        sums, (texture, target) = targets.sums_toward_sun, targets.liquid_shadow
        sums.target.use()
        sums.target.clear()
        self.context.blend_equation = moderngl.FUNC_ADD, moderngl.MAX
        try:
            self._sum(draw, _SHADOW, LIQUID_SHADOW_COARSENESS)
        finally:
            self.context.blend_equation = moderngl.FUNC_ADD, moderngl.FUNC_ADD
        self.context.enable_only(moderngl.NOTHING)
        target.use()
        sums.bind()
        self._shadow.render()
        texture.use(UNITS["liquid_shadow_map"])

    def draw(self, draw: Draw, request: RenderRequest, targets: Targets) -> None:
        """Over all that is opaque. It writes no depth, and binds the veil for what comes later."""
        self.context.enable_only(moderngl.DEPTH_TEST)
        targets.nearest_drops.use()
        targets.nearest_drops.clear()
        draw(SURFACE)
        self._smoother.smooth(targets, _SWEEPS)
        targets.depth.use(UNITS["solid_depth"])
        self._measure_volume(draw, targets)
        self._shade(request, targets)

    def draw_whitewater(self, draw: Draw) -> None:
        draw(_WHITEWATER)

    def draw_depth(self) -> None:
        """Once all that shows through it is drawn. It leaves colours as they are, if they blend."""
        self._depth.render()

    def _sum(self, draw: Draw, shader: Shader, coarseness: int) -> None:
        self.context.enable_only(moderngl.BLEND)
        self.context.blend_func = moderngl.ONE, moderngl.ONE
        draw(shader, coarseness=coarseness)
        self.context.blend_func = PREMULTIPLIED

    def _measure_volume(self, draw: Draw, targets: Targets) -> None:
        sums, blurred = targets.volumes
        sums.target.use()
        sums.target.clear()
        self._sum(draw, _VOLUME, VOLUME_COARSENESS)
        self.context.enable_only(moderngl.NOTHING)
        blurred.target.use()
        sums.bind()
        self._blur.render()
        blurred.bind()

    def _shade(self, request: RenderRequest, targets: Targets) -> None:
        veil = targets.veil
        self.context.copy_framebuffer(targets.coverage[1], targets.without_depth)
        targets.coverage[0].use(UNITS["coverage_map"])
        veil.target.use()
        veil.target.clear()
        assign(self._light.program, mirrors_solids=request.quality.scale == 1)
        targets.scene_and_veil.use()
        cover_particles(self._light)
        veil.bind()
