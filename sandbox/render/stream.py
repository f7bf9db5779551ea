"""Sending particle records to the GPU and drawing them, instanced.

An instance is not one quad but a texture row of up to a thousand. A GPU fills its vector lanes
from one instance at a time, so instances of four vertices would leave most of them idle.
"""

import moderngl

from sandbox.compute.arrays import Array
from sandbox.render.gpu import UNITS, ResourceOwner, assign
from sandbox.render.topology import Topology, VertexArrays, sizes_of

ROW_TEXELS = 3072
_MAX_ROWS = 1024


class RecordStream(ResourceOwner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._texture = self._new_texture(32)
        self._next_row = 0
        self._arrays = self.own(VertexArrays(context))

    def draw(self, program: moderngl.Program, records: Array, topology: Topology) -> None:
        """Draw some triangles for each of `records`, (n, 4 × texels)."""
        texels = records.shape[1] // 4
        per_row = ROW_TEXELS // texels
        _, indices = sizes_of(topology)
        for first in range(0, len(records), per_row * _MAX_ROWS):
            part = records[first : first + per_row * _MAX_ROWS]
            rows, rest = divmod(len(part), per_row)
            top = self._reserve(rows + bool(rest))
            pieces = [
                (top, rows, per_row, part[: rows * per_row]),
                (top + rows, 1, rest, part[rows * per_row :]),
            ]
            pieces = [piece for piece in pieces if len(piece[3])]
            for row, height, count, data in pieces:
                self._texture.write(data, viewport=(0, row, count * texels, height))
            self._texture.use(UNITS["records"])
            with self._arrays.of(program, topology, per_row) as array:
                for row, height, count, _ in pieces:
                    assign(program, first_row=row)
                    array.render(vertices=indices * count, instances=height)

    def _reserve(self, rows: int) -> int:
        """Rows are used in rotation, so that a write seldom waits for an earlier draw."""
        if rows > self._texture.height:
            self.discard(self._texture)
            self._texture = self._new_texture(min(2 * rows, _MAX_ROWS))
        top = self._next_row if self._next_row + rows <= self._texture.height else 0
        self._next_row = top + rows
        return top

    def _new_texture(self, rows: int) -> moderngl.Texture:
        return self.own(self.context.texture((ROW_TEXELS, rows), 4, dtype="u4"))
