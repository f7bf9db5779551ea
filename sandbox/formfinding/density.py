"""The force density method (Schek, 1974).

With q = force / length fixed for each edge, balance at the free nodes is linear in their places:
CᵀQC x = p, where C takes nodes to the vectors along edges.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sandbox.compute.arrays import Array
from sandbox.errors import SandboxError
from sandbox.formfinding import arguments
from sandbox.formfinding.cholesky.factors import cholesky
from sandbox.formfinding.shape import Shape, factorised, incidence, shape_of

_SINGULAR = "q: struts and cables cancel, so that no one shape is in balance: change a negative q"
_MIN_PIVOT = 1e-13  # Of the largest q.
_LARGE = 20_000  # Free nodes. With fewer, SuperLU is done before our kernels have loaded.


class ForceDensity:
    """A net that is factorised once, and then solved for any anchor positions and loads."""

    def __init__(self, edges: ArrayLike, anchors: ArrayLike, q: ArrayLike = 1.0) -> None:
        """`edges` is (m, 2). `q` is force over length, for all or (m,), and negative in struts."""
        self._edges, self._anchors = arguments.edge_list(edges), arguments.anchor_list(anchors)
        self._q = q = arguments.one_or_each("q", q, (len(self._edges),))
        self._count = count = int(max(self._edges.max(), self._anchors.max(initial=0))) + 1
        stiff = self._edges if q.all() else self._edges[q != 0]
        arguments.refuse_loose(arguments.loose_nodes(count, stiff, self._anchors))
        self._last: tuple[Array, Array, Array] | None = None  # Places, loads and their solution.
        self._dragged: tuple[int, Array] | None = None  # An anchor, and how far nodes follow it.
        self._free = np.delete(np.arange(count), self._anchors)
        self._along = incidence(count, self._edges)
        self._sign = -1.0 if (q <= 0).all() else 1.0  # A net of struts is one of cables, reversed.
        among_free, self._to_anchors = _matrices(
            self._edges, q * self._sign, self._free, self._anchors
        )
        self._factors = _factors(among_free, q * self._sign)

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
        pulls = self._to_anchors @ (places[0] - places)
        pulls += self._sign * loads.take(self._free, axis=0)
        solved: Array = (self._factors.solve(pulls) + places[0]).T
        self._last = places, loads, solved
        return solved


def _matrices(edges: Array, q: Array, free: Array, anchors: Array) -> tuple[Any, Any]:
    """The free nodes' rows of CᵀQC: their columns for free nodes, and those for anchors."""
    from scipy.sparse import csr_array, diags_array

    count = len(free) + len(anchors)
    number = np.empty(count, np.int32)
    number[np.concatenate([free, anchors])] = np.arange(count)
    a, b = number.take(edges.T)
    one_way = csr_array((-q, (np.minimum(a, b), np.maximum(a, b))), (count, count))
    both_ways = one_way + one_way.T
    whole = both_ways - diags_array(both_ways @ np.ones(count), format="csr")
    return whole[: len(free), : len(free)], whole[: len(free), len(free) :]


def _factors(matrix: Any, q: Array) -> Any:
    is_definite = bool((q >= 0).all())
    if is_definite and matrix.shape[0] >= _LARGE and (factors := cholesky(matrix)):
        return factors
    try:
        pivoted = factorised(matrix, is_definite)
    except RuntimeError as error:
        raise SandboxError(_SINGULAR) from error
    if not is_definite and (abs(pivoted.U.diagonal()) < _MIN_PIVOT * abs(q).max()).any():
        raise SandboxError(_SINGULAR)
    return pivoted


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
