"""From linear light to the picture: bloom, the tone map, and sRGB."""

from itertools import pairwise
from typing import Literal

import moderngl

from sandbox.render.gpu import UNITS, Owner, assign
from sandbox.render.targets import Targets
from sandbox.scene.settings import Render

# What becomes of a picture's alpha: there is none, it is written straight, it shows a
# checkerboard, or the picture is blended over what the target holds.
Finish = Literal["opaque", "straight", "checkered", "over"]


class PostProcessor(Owner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._down = self.screen_pass("bloom_down.frag")
        self._up = self.screen_pass("bloom_up.frag")
        self._developers: dict[tuple[str, ...], moderngl.VertexArray] = {}
        self._enlarge = self.screen_pass("enlarge.frag")

    def develop(
        self, targets: Targets, settings: Render, output: moderngl.Framebuffer, finish: Finish
    ) -> None:
        """Fill the viewport of `output`."""
        targets.light.use(UNITS["bloom_map"])  # Some drivers mind an empty unit, even unread.
        levels = self._spread(targets) if settings.bloom else 1
        filmic = settings.tone_map == "filmic"
        defines = ("FILM",) * (filmic or settings.bloom > 0) + ("CLEAR",) * (finish != "opaque")
        if defines not in self._developers:
            self._developers[defines] = self.screen_pass("develop.frag", *defines)
        if finish != "opaque":
            targets.cover[0].use(UNITS["cover_map"])
        last, source = self._developers[defines], targets.light
        assign(
            last.program,
            exposure=settings.exposure,
            bloom=2 * settings.bloom / levels,
            filmic=filmic,
            origin=output.viewport[:2] if output.viewport[2:] == targets.size else (0, 0),
            straight=finish != "over",
            check_size=targets.size[1] / 45 * (finish == "checkered"),
        )
        self.context.enable_only(moderngl.NOTHING)
        if output.viewport[2:] != targets.size:
            _run(last, source, targets.developed[1])
            last, source = self._enlarge, targets.developed[0]
        self.context.enable_only(moderngl.BLEND if finish == "over" else moderngl.NOTHING)
        _run(last, source, output)

    def _spread(self, targets: Targets) -> int:
        """Sum blurs of every width into `bloom_map`, and return how many."""
        self.context.enable_only(moderngl.NOTHING)
        source = targets.light
        for texture, framebuffer in targets.bloom:
            assign(self._down.program, threshold=float(source is targets.light))
            _run(self._down, source, framebuffer)
            source = texture
        levels = targets.bloom[min(targets.quality.bloom_skip, len(targets.bloom) - 1) :]
        self.context.enable_only(moderngl.BLEND)  # Levels have no alpha, so they add.
        for (smaller, _), (_, larger) in pairwise(reversed(levels)):
            _run(self._up, smaller, larger)
        levels[0][0].use(UNITS["bloom_map"])
        return len(levels)


def _run(
    triangle: moderngl.VertexArray, source: moderngl.Texture, target: moderngl.Framebuffer
) -> None:
    target.use()
    source.use(UNITS["source"])
    triangle.render()
