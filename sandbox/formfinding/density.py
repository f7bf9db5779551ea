"""The force density method (Schek, 1974).

With q = force / length fixed for each edge, balance at the free nodes is linear in their places:
CᵀQC x = p, where C takes nodes to the vectors along edges.
"""

import numpy as np
from numpy.typing import ArrayLike

from sandbox.compute.arrays import Array
from sandbox.errors import SandboxError
from sandbox.formfinding import arguments
from sandbox.formfinding.shape import Shape, factorised, incidence, shape_of

_SINGULAR = "q: struts and cables cancel, so that no one shape is in balance: change a negative q"
_MIN_PIVOT = 1e-13  # Of the largest q.


class ForceDensity:
    """A net that is factorised once, and then solved for any anchor positions and loads."""

    def __init__(self, edges: ArrayLike, anchors: ArrayLike, q: ArrayLike = 1.0) -> None:
        """`edges` is (m, 2). `q` is force over length, for all or (m,), and negative in struts."""
        self._edges, self._anchors = arguments.edge_list(edges), arguments.anchor_list(anchors)
        self._q = q = arguments.one_or_each("q", q, (len(self._edges),))
        self._count = count = int(max(self._edges.max(), self._anchors.max(initial=0))) + 1
        arguments.refuse_loose(arguments.loose_nodes(count, self._edges[q != 0], self._anchors))
        self._last: tuple[Array, Array, Array] | None = None  # Places, loads and their solution.
        self._dragged: tuple[int, Array] | None = None  # An anchor, and how far nodes follow it.
        self._free = np.delete(np.arange(count), self._anchors)
        self._along = along = incidence(count, self._edges)
        rows = (along.T @ along.multiply(q[:, None])).tocsr()[self._free]
        self._to_anchors, is_definite = rows[:, self._anchors], (q >= 0).all() or (q <= 0).all()
        try:
            self._factors = factorised(rows[:, self._free], bool(is_definite))
        except RuntimeError as error:
            raise SandboxError(_SINGULAR) from error
        if not is_definite and (abs(self._factors.U.diagonal()) < _MIN_PIVOT * abs(q).max()).any():
            raise SandboxError(_SINGULAR)

    def solve(self, nodes: ArrayLike, loads: ArrayLike = (0, 0, 0)) -> Shape:
        """Only the anchors' rows of `nodes`, (n, 3), count. `loads` is (3,) for all, or (n, 3)."""
        nodes = arguments.points("nodes", nodes)
        if len(nodes) < self._count:
            raise SandboxError(f"nodes: there are {len(nodes)}, but node {self._count - 1} is used")
        arguments.refuse_loose(np.arange(self._count, len(nodes)))
        loads = arguments.one_or_each("loads", loads, nodes.shape)
        for axis, found in enumerate(self._free_nodes(nodes[self._anchors], loads)):
            nodes[:, axis][self._free] = found
        if not abs(nodes).max() < 1e100:
            raise SandboxError("q: it is too small for these loads")
        return shape_of(
            nodes, self._edges.copy(), self._anchors.copy(), self._q, 0.0, loads, self._along
        )

    def _free_nodes(self, places: Array, loads: Array) -> Array:
        """(3, free), for the anchors' `places`, (a, 3)."""
        if self._last and np.array_equal(loads, self._last[1]):
            before, _, found = self._last
            # While one anchor is dragged, one substitution serves all three axes.
            if len(moved := np.flatnonzero((places != before).any(axis=1))) == 1:
                if self._dragged is None or self._dragged[0] != moved[0]:
                    pull = -self._to_anchors[:, moved].toarray().ravel()
                    self._dragged = moved[0], self._factors.solve(pull)
                shifted: Array = found + np.outer((places - before)[moved], self._dragged[1])
                return shifted
        # Solve relative to an anchor: site coordinates may be millions of times an edge's length.
        pulls = self._to_anchors @ (places[0] - places) + loads.take(self._free, axis=0)
        solved: Array = (self._factors.solve(pulls) + places[0]).T
        self._last = places, loads, solved
        return solved


def force_density(
    nodes: ArrayLike,
    edges: ArrayLike,
    anchors: ArrayLike,
    q: ArrayLike = 1.0,
    loads: ArrayLike = (0, 0, 0),
) -> Shape:
    """The shape in which each edge's force is `q` times its length. See `ForceDensity`."""
    count = len(arguments.points("nodes", nodes))
    edges, anchors = arguments.edge_list(edges, count), arguments.anchor_list(anchors, count)
    return ForceDensity(edges, anchors, q).solve(nodes, loads)
