"""Drawing `Slice` items. What is opaque in one is a solid, and the rest is blended afterwards."""

from collections.abc import Sequence

import moderngl

from sandbox.appearance.volumes import Slice
from sandbox.render.gpu import UNITS, ResourceOwner, assign
from sandbox.render.surfaces import premultiplied


class SliceRenderer(ResourceOwner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._quads: dict[tuple[str, ...], moderngl.VertexArray] = {}  # By their defines.
        self.pictures: list[tuple[Slice, moderngl.Texture]] = []

    def prepare(self, items: Sequence[Slice]) -> None:
        spare, self.pictures = [texture for _, texture in self.pictures], []
        for item in items:
            size = item.image.shape[1], item.image.shape[0]
            if spare and spare[0].size == size:
                texture = spare.pop(0)
            else:
                texture = self.own(self.context.texture(size, 4))
                texture.repeat_x = texture.repeat_y = False
            texture.write(premultiplied(item.image))
            self.pictures.append((item, texture))
        for texture in spare:
            self.discard(texture)

    def draw_opaque(self) -> None:
        self._draw()

    def draw_translucent(self, veil: tuple[str, ...]) -> None:
        self._draw("TRANSLUCENT", *veil)

    def _draw(self, *defines: str) -> None:
        for item, texture in self.pictures:
            if defines not in self._quads:
                program = self.program("slice.vert", "slice.frag", *defines)
                self._quads[defines] = self.bufferless(program)
            quad = self._quads[defines]
            texture.use(UNITS["source"])
            assign(quad.program, corner=item.corner, along_row=item.along, along_column=item.up)
            quad.render(moderngl.TRIANGLE_STRIP, vertices=4)
