"""Drawing `Lines`: outlines, trails and rulers."""

from collections.abc import Iterable

import moderngl
import numpy as np

from sandbox.appearance.items import Lines
from sandbox.compute.arrays import Array
from sandbox.render.gpu import ResourceOwner, upload

_UNVEILED: tuple[str, ...] = ()


class LineRenderer(ResourceOwner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._instances = self.own(context.buffer(reserve=40, dynamic=True))
        self._quads = {_UNVEILED: self._quads_with()}  # By what may be in front.
        self._count = 0

    def prepare(self, items: Iterable[Lines]) -> None:
        parts = [_instances(item) for item in items if len(item.ends)]
        self._count = sum(map(len, parts))
        if parts:
            upload(self._instances, np.concatenate(parts))

    def draw(self, veil: tuple[str, ...] = _UNVEILED) -> None:
        if not self._count:
            return
        if veil not in self._quads:
            self._quads[veil] = self._quads_with(*veil)
        self._quads[veil].render(moderngl.TRIANGLE_STRIP, vertices=4, instances=self._count)

    def _quads_with(self, *defines: str) -> moderngl.VertexArray:
        content = [(self._instances, "3f 3f 4f/i", "start", "end", "instance_color")]
        program = self.program("line.vert", "line.frag", *defines)
        return self.own(self.context.vertex_array(program, content))


def _instances(item: Lines) -> Array:
    rows = np.empty((len(item.ends), 10), np.float32)
    rows[:, :6], rows[:, 6:9], rows[:, 9] = item.ends.reshape(-1, 6), item.color, item.opacity
    return rows
