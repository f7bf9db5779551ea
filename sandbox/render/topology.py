"""The triangles of a row of particles. A vertex shader finds its corner by `gl_VertexID`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import moderngl
import numpy as np

from sandbox.compute.arrays import Array
from sandbox.render.gpu import ResourceOwner, release


class MeshTopology(NamedTuple):
    corners: int  # Of each particle.
    indices: int  # Likewise.
    buffer: moderngl.Buffer  # As `repeated` gives them, for a whole row of particles.


Topology = int | MeshTopology  # A number is the corners of each particle's triangle strip.


def sizes_of(topology: Topology) -> tuple[int, int]:
    """The corners and the indices of one particle."""
    if isinstance(topology, MeshTopology):
        return topology.corners, topology.indices
    return topology, 3 * (topology - 2)


def repeated(triangles: Array, corners: int, count: int) -> Array:
    """(count, m, 3): the triangles, (m, 3), of so many particles."""
    firsts = np.arange(count, dtype=np.uint32)[:, None, None] * corners
    indices: Array = firsts + triangles.astype(np.uint32)
    return indices


class VertexArrays(ResourceOwner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._strips: dict[tuple[int, int, int], moderngl.VertexArray] = {}

    def strips(self, program: moderngl.Program, corners: int, count: int) -> moderngl.VertexArray:
        if (layout := (program.glo, corners, count)) not in self._strips:
            strip = np.arange(corners - 2)[:, None] + np.arange(3)
            buffer = self.own(self.context.buffer(repeated(strip, corners, count)))
            self._strips[layout] = self.own(self.context.vertex_array(program, [], buffer))
        return self._strips[layout]

    @contextmanager
    def of(
        self, program: moderngl.Program, topology: Topology, count: int
    ) -> Iterator[moderngl.VertexArray]:
        """For up to `count` particles. A mesh's is not kept, as its buffer may be released."""
        if not isinstance(topology, MeshTopology):
            yield self.strips(program, topology, count)
            return
        array = self.context.vertex_array(program, [], topology.buffer)
        try:
            yield array
        finally:
            release(array)
