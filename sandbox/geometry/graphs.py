"""Nodes and edges. SciPy is imported late, as many scenes never need it."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sandbox.compute.arrays import Array


def adjacency(count: int, edges: Array, weights: ArrayLike = 1.0) -> Any:
    """A sparse (count, count) matrix with each of `edges`, (m, 2), in one direction."""
    from scipy.sparse import csr_array

    return csr_array((np.full(len(edges), weights), (edges[:, 0], edges[:, 1])), (count, count))


def component_labels(count: int, edges: Array) -> Array:
    """Each node's connected component, (count,). Components are numbered by their first nodes."""
    from scipy.sparse import csgraph

    labels: Array = csgraph.connected_components(adjacency(count, edges), directed=False)[1]
    return labels
