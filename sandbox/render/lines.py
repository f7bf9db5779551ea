"""Drawing `Lines`: outlines, trails and rulers."""

from collections.abc import Iterable

import moderngl
import numpy as np

from sandbox.appearance.items import Lines
from sandbox.compute.arrays import Array
from sandbox.render.gpu import ResourceOwner, upload


class LineRenderer(ResourceOwner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._instances = self.own(context.buffer(reserve=40, dynamic=True))
        content = [(self._instances, "3f 3f 4f/i", "start", "end", "instance_color")]
        self._quads = self.own(
            context.vertex_array(self.program("line.vert", "line.frag"), content)
        )
        self._count = 0

    def prepare(self, items: Iterable[Lines]) -> None:
        parts = [_instances(item) for item in items if len(item.ends)]
        self._count = sum(map(len, parts))
        if parts:
            upload(self._instances, np.concatenate(parts))

    def draw(self) -> None:
        if self._count:
            self._quads.render(moderngl.TRIANGLE_STRIP, vertices=4, instances=self._count)


def _instances(item: Lines) -> Array:
    rows = np.empty((len(item.ends), 10), np.float32)
    rows[:, :6], rows[:, 6:9], rows[:, 9] = item.ends.reshape(-1, 6), item.color, item.opacity
    return rows
