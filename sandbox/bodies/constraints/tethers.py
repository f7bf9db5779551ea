"""Tethers from nodes to their nearest pins, which give back the stiffness that XPBD leaves out.

One pass over the springs adds h² (w₁ + w₂) / 2 to the compliance of each, so a fine, stiff cloth
would hang like rubber. A tether is a spring that only pulls (Kim et al., 2012). It is as stiff as
makes it store, under an even strain, the energy that its node's springs fail to. So a material that
is soft enough to be solved properly has tethers of almost no stiffness.
"""

import math

import numpy as np

from sandbox.bodies.stage import LIGHTNESS, POSITION, Stage
from sandbox.bodies.structure import Springs
from sandbox.core import lanes
from sandbox.core.arrays import Array, Indices, Table64
from sandbox.core.jit import kernel
from sandbox.core.vec import Vec, dot
from sandbox.geometry.graphs import adjacency

_LENGTH, _STIFFNESS = range(2)


class Tethers:
    def __init__(
        self, stage: Stage, springs: Springs, lightness: Array, flat: Array | None, substep: float
    ) -> None:
        """If the body is `flat`, (n, 3), distances are straight. Else they go along springs."""
        from scipy.sparse import csgraph

        count, (a, b) = len(lightness), springs.ends.T
        lengths, _, pins = csgraph.dijkstra(
            adjacency(count, springs.ends, springs.rest_length),
            directed=False,
            indices=np.flatnonzero(lightness == 0),
            return_predecessors=True,
            min_only=True,
        )
        held = (pins >= 0) & (lengths > 0)
        if flat is not None:
            lengths = np.linalg.norm(flat - flat[pins.clip(0)], axis=1)
        excess = springs.stiffness * substep**2 * (lightness[a] + lightness[b]) / 2
        missing = springs.stiffness * excess / (1 + excess) * springs.rest_length**2
        directions = max(np.count_nonzero(~springs.is_brace) / count, 1)
        stored = np.bincount(springs.ends.ravel(), missing.repeat(2), count) / (2 * directions)

        slots, width = stage.slot[held], stage.nodes.shape[1]
        anchors, table = np.zeros(width, np.int64), np.zeros((2, width))
        anchors[slots] = stage.slot[pins[held]]
        table[:, slots] = lengths[held], stored[held] / lengths[held] ** 2
        self._all = stage.nodes, anchors, table

    def __call__(self, substep: float) -> float:
        rein_in(*self._all, substep)
        return 0.0


@kernel
def rein_in(nodes: Table64, anchors: Indices, table: Table64, h: float) -> None:
    for i in range(0, len(anchors), lanes.WIDTH):
        now = lanes.read_vec(lanes.read, nodes, POSITION, i)
        x, y = (
            lanes.gather(nodes, POSITION, anchors, i),
            lanes.gather(nodes, POSITION + 1, anchors, i),
        )
        line = Vec(x, y, lanes.gather(nodes, POSITION + 2, anchors, i)) - now
        grip = lanes.read(table, _STIFFNESS, i) * lanes.read(nodes, LIGHTNESS, i) * (h * h)
        span = math.sqrt(dot(line, line) + 1e-60)
        pull = grip * max(span - lanes.read(table, _LENGTH, i), 0.0)
        lanes.write_vec(
            lanes.write, nodes, POSITION, i, now + line * (pull / (span * (1.0 + grip)))
        )
