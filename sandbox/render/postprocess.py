"""From linear light to the picture: bloom, the tone map, and sRGB."""

from itertools import pairwise
from typing import Literal

import moderngl

from sandbox.render.gl_state import flush
from sandbox.render.gpu import UNITS, ResourceOwner, assign
from sandbox.render.targets import Targets
from sandbox.scene.settings import Render

# What becomes of a picture's alpha: there is none, it is written straight, it shows a
# checkerboard, or the picture is blended over what the target holds.
AlphaMode = Literal["opaque", "straight", "checkered", "over"]


class PostProcessor(ResourceOwner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._down = self.screen_pass("bloom_down.frag")
        self._up = self.screen_pass("bloom_up.frag")
        self._tone_mappers: dict[tuple[str, ...], moderngl.VertexArray] = {}
        self._upscale = self.screen_pass("upscale.frag")

    def tone_map(
        self,
        targets: Targets,
        settings: Render,
        output: moderngl.Framebuffer,
        alpha_mode: AlphaMode,
    ) -> None:
        """Fill the viewport of `output`."""
        targets.hdr.use(UNITS["bloom_map"])  # Some drivers reject an unbound unit.
        levels = self._bloom(targets) if settings.bloom else 1
        filmic = settings.tone_map == "filmic"
        is_hdr, has_alpha = filmic or settings.bloom > 0, alpha_mode != "opaque"
        defines = ("HDR",) * is_hdr + ("TRANSPARENT",) * has_alpha
        if defines not in self._tone_mappers:
            self._tone_mappers[defines] = self.screen_pass("tone_map.frag", *defines)
        if has_alpha:
            targets.coverage[0].use(UNITS["coverage_map"])
        last, source = self._tone_mappers[defines], targets.hdr
        assign(
            last.program,
            exposure=settings.exposure,
            bloom=2 * settings.bloom / levels,
            filmic=filmic,
            origin=output.viewport[:2] if output.viewport[2:] == targets.size else (0, 0),
            straight_alpha=alpha_mode != "over",
            checker_size=targets.size[1] / 45 * (alpha_mode == "checkered"),
        )
        self.context.enable_only(moderngl.NOTHING)
        if output.viewport[2:] != targets.size:
            _run(last, source, targets.ldr[1])
            last, source = self._upscale, targets.ldr[0]
        self.context.enable_only(moderngl.BLEND if alpha_mode == "over" else moderngl.NOTHING)
        _run(last, source, output)
        if last is self._upscale:
            flush(self.context)  # llvmpipe's quick scaling is lost under panels in the same batch.

    def _bloom(self, targets: Targets) -> int:
        """Sum blurs of every width into `bloom_map`, and return how many."""
        self.context.enable_only(moderngl.NOTHING)
        levels = targets.bloom[min(targets.quality.bloom_skip, len(targets.bloom) - 1) :]
        source = targets.hdr
        for texture, framebuffer in levels:
            assign(self._down.program, threshold=float(source is targets.hdr))
            _run(self._down, source, framebuffer)
            source = texture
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
