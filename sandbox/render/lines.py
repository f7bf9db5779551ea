"""Thin unlit lines: outlines, trails and rulers."""

import moderngl
import numpy as np
from numpy.typing import ArrayLike

from sandbox.compute.arrays import Array
from sandbox.render.gpu import Owner


class Lines(Owner):
    """What is added after `clear` is drawn."""

    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._buffer = self.own(context.buffer(reserve=40, dynamic=True))
        content = [(self._buffer, "3f 3f 4f/i", "start", "end", "paint")]
        self._quads = self.own(
            context.vertex_array(self.program("line.vert", "line.frag"), content)
        )
        self._added: list[Array] = []

    def clear(self) -> None:
        self._added.clear()

    def add(self, ends: Array, color: ArrayLike, opacity: ArrayLike = 0.8) -> None:
        """`ends` is (n, 2, 3), `color` is linear, and `opacity` is one for all or (n,)."""
        if len(ends):
            rows = np.empty((len(ends), 10), np.float32)
            rows[:, :6], rows[:, 6:9], rows[:, 9] = ends.reshape(-1, 6), color, opacity
            self._added.append(rows)

    def draw(self) -> None:
        if self._added:
            rows = np.concatenate(self._added)
            self._buffer.orphan(rows.nbytes)
            self._buffer.write(rows)
            self._quads.render(moderngl.TRIANGLE_STRIP, vertices=4, instances=len(rows))
