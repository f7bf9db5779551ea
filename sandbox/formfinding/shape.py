"""A net's form, and the forces in it."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from sandbox.compute.arrays import Array
from sandbox.errors import SandboxError
from sandbox.formfinding import arguments


class _Model(NamedTuple):
    """What determines a shape's forces, apart from its nodes."""

    held: Array  # The anchors, and then any other nodes that need not be in balance.
    stiffness: Array
    rest: Array | float
    loads: Array


@dataclass(frozen=True, eq=False)
class Shape:
    nodes: Array  # (n, 3)
    edges: Array  # (m, 2)
    anchors: Array  # (a,)
    lengths: Array  # (m,)
    forces: Array  # (m,). Tension is positive.
    reactions: Array  # (a, 3): what each anchor exerts on the net
    residual: float  # The largest force that is out of balance at a free node.
    _model: _Model | None = field(default=None, repr=False)

    def turned_over(self) -> Self:
        """The same form under the opposite loads, which swaps tension and compression."""
        model = self._model
        opposite = model and model._replace(stiffness=-model.stiffness, loads=-model.loads)
        return replace(self, forces=-self.forces, reactions=-self.reactions, _model=opposite)

    def moved_to(self, nodes: ArrayLike) -> "Shape":
        """The same edges and loads on other `nodes`, (n, 3), with the forces and residual there."""
        nodes = arguments.points("nodes", nodes)
        if len(nodes) != len(self.nodes):
            raise SandboxError(
                f"nodes: there are {len(nodes)}, and the shape has {len(self.nodes)}"
            )
        if self._model is None:
            raise SandboxError("only a shape that was solved for can be moved")
        return anchored_at(shape_of(nodes, self.edges, *self._model), self.anchors)


def incidence(count: int, edges: Array) -> Any:
    """The sparse (m, count) matrix that takes nodes to the vectors along edges."""
    from scipy.sparse import csr_array

    signs, rows = np.tile([-1.0, 1.0], len(edges)), np.arange(0, edges.size + 1, 2)
    return csr_array((signs, edges.flatten(), rows), (len(edges), count))


def norms(vectors: Array) -> Array:
    lengths: Array = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return lengths


def units(vectors: Array) -> Array:
    """A vector of no length stays so."""
    scaled: Array = vectors / norms(vectors).clip(1e-300)[:, None]
    return scaled


def shape_of(
    nodes: Array,
    edges: Array,
    anchors: Array,
    stiffness: Array,
    rest: Array | float,
    loads: Array,
    along: Any = None,
) -> Shape:
    """With each edge a spring: force = stiffness × (length - rest). `along` is `incidence`."""
    along = incidence(len(nodes), edges) if along is None else along
    lines = along @ nodes
    lengths = norms(lines)
    forces = stiffness * (lengths - rest)
    lines *= (forces / np.maximum(lengths, 1e-300))[:, None] if np.any(rest) else stiffness[:, None]
    imbalance = along.T @ lines
    imbalance -= loads
    reactions, imbalance[anchors] = imbalance[anchors], 0
    residual, model = float(norms(imbalance).max()), _Model(anchors, stiffness, rest, loads)
    return Shape(nodes, edges, anchors, lengths, forces, reactions, residual, model)


def anchored_at(shape: Shape, anchors: Array) -> Shape:
    """With only its first few `anchors`. The others were held just to keep them still."""
    return replace(shape, anchors=anchors, reactions=shape.reactions[: len(anchors)])


def factorised(matrix: Any, is_definite: bool = True) -> Any:
    """LU factors of a sparse symmetric matrix. Symmetric ordering, unpivoted, halves the fill."""
    from scipy.sparse.linalg import splu

    pivoting = 0.0 if is_definite else 0.1
    # A net's supernodes are narrow, and SuperLU's default panels take a third longer over them.
    options = {"SymmetricMode": True}
    return splu(matrix.tocsc(), "MMD_AT_PLUS_A", pivoting, relax=2, panel_size=2, options=options)
