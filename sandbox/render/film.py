"""From linear light to the picture: bloom, the tone map, and sRGB."""

from itertools import pairwise

import moderngl

from sandbox.render.gpu import UNITS, Owner, assign
from sandbox.render.targets import Targets
from sandbox.scene.settings import Render


class Film(Owner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._down, self._up = (
            self.screen_pass("bloom_down.frag"),
            self.screen_pass("bloom_up.frag"),
        )
        self._develop = [self.screen_pass("develop.frag"), self.screen_pass("develop.frag", "FILM")]
        self._enlarge = self.screen_pass("enlarge.frag")

    def develop(
        self, targets: Targets, settings: Render, output: moderngl.Framebuffer, checkered: bool
    ) -> None:
        """Fill the viewport of `output`."""
        targets.light.use(
            UNITS["bloom_map"]
        )  # Some drivers mind an empty unit, even at zero weight.
        levels = self._spread(targets) if settings.bloom else 1
        self.context.enable_only(moderngl.NOTHING)
        filmic = settings.tone_map == "filmic"
        develop = self._develop[filmic or settings.bloom > 0]
        assign(
            develop.program,
            exposure=settings.exposure,
            bloom=2 * settings.bloom / levels,
            filmic=filmic,
            check_size=targets.size[1] / 45 * checkered,
        )
        if output.viewport[2:] == targets.size:
            _run(develop, targets.light, output)
        else:
            _run(develop, targets.light, targets.developed[1])
            _run(self._enlarge, targets.developed[0], output)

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
