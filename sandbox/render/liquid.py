"""Drops as one surface, found on the screen (van der Laan, Green and Sainz, 2009)."""

import moderngl

from sandbox.compute.arrays import Array
from sandbox.render.gpu import UNITS, Owner, assign
from sandbox.render.records import SIZE
from sandbox.render.stream import Stream
from sandbox.render.targets import Targets

_REACHES = 2.2, 0.7  # In drops' radii. The second fills the gaps between the first's taps.


class LiquidDrawer(Owner):
    def __init__(self, context: moderngl.Context, stream: Stream) -> None:
        super().__init__(context)
        self._stream = stream
        self._nearest = self.program("ball.vert", "drop.frag", "NEAREST")
        self._murk = self.program("ball.vert", "drop.frag")
        self._smooth = self.screen_pass("smooth.frag")
        self._light = self.screen_pass("liquid.frag", "SHADOWS")

    def draw(self, records: Array, targets: Targets) -> None:
        """It leaves the scene in use, blended and tested for depth."""
        context, (surface, spare), (murk, murk_target) = self.context, targets.liquid, targets.cover
        context.enable_only(moderngl.DEPTH_TEST)
        surface[1].use()
        surface[1].clear()
        self._stream.draw(self._nearest, records, 4)

        context.enable_only(moderngl.BLEND)
        murk_target.use()
        murk_target.clear()
        targets.depth.use(UNITS["solid_depth"])
        self._stream.draw(self._murk, records, 4)

        context.enable_only(moderngl.NOTHING)
        assign(self._smooth.program, radius=float(records[:, SIZE].mean()) / 2)
        for reach in _REACHES:
            for source, target, along in (
                (surface, spare, (reach, 0)),
                (spare, surface, (0, reach)),
            ):
                target[1].use()
                source[0].use(UNITS["source"])
                assign(self._smooth.program, along=along)
                self._smooth.render()

        context.enable_only(moderngl.DEPTH_TEST | moderngl.BLEND)
        targets.scene.use()
        surface[0].use(UNITS["source"])
        murk.use(UNITS["cover_map"])
        self._light.render()
