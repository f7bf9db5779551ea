"""Screen-space fluid rendering (van der Laan, Green and Sainz, 2009)."""

import moderngl

from sandbox.compute.arrays import Array
from sandbox.render.gpu import UNITS, ResourceOwner, assign
from sandbox.render.records import SIZE
from sandbox.render.stream import RecordStream
from sandbox.render.targets import Targets

_FILTER_RADII = 2.2, 0.7  # In drops' radii. The second fills the gaps between the first's taps.


class LiquidRenderer(ResourceOwner):
    def __init__(self, context: moderngl.Context, stream: RecordStream) -> None:
        super().__init__(context)
        self._stream = stream
        self._nearest = self.program("ball.vert", "liquid_drop.frag", "NEAREST")
        self._thickness = self.program("ball.vert", "liquid_drop.frag")
        self._smooth = self.screen_pass("liquid_smooth.frag")
        self._light = self.screen_pass("liquid.frag", "SHADOWS")

    def draw(self, records: Array, targets: Targets) -> None:
        """It leaves the scene in use, blended and tested for depth."""
        context, (surface, spare), (thickness, thickness_target) = (
            self.context,
            targets.liquid,
            targets.coverage,
        )
        context.enable_only(moderngl.DEPTH_TEST)
        surface[1].use()
        surface[1].clear()
        self._stream.draw(self._nearest, records, 4)

        context.enable_only(moderngl.BLEND)
        thickness_target.use()
        thickness_target.clear()
        targets.depth.use(UNITS["solid_depth"])
        self._stream.draw(self._thickness, records, 4)

        context.enable_only(moderngl.NOTHING)
        assign(self._smooth.program, radius=float(records[:, SIZE].mean()) / 2)
        for radius in _FILTER_RADII:
            for source, target, along in (
                (surface, spare, (radius, 0)),
                (spare, surface, (0, radius)),
            ):
                target[1].use()
                source[0].use(UNITS["source"])
                assign(self._smooth.program, along=along)
                self._smooth.render()

        context.enable_only(moderngl.DEPTH_TEST | moderngl.BLEND)
        targets.scene.use()
        surface[0].use(UNITS["source"])
        thickness.use(UNITS["coverage_map"])
        self._light.render()
