"""Arrays of 3×3 blocks, and sparse matrices of them, with x, y and z of each node in turn."""

from typing import Any

import numpy as np

from sandbox.compute.arrays import Array


def outer(a: Array, b: Array) -> Array:
    """(k, 3, 3), of two (k, 3)."""
    blocks: Array = a[:, :, None] * b[:, None]
    return blocks


def applied(blocks: Array, vectors: Array) -> Array:
    products: Array = np.einsum("kij,kj->ki", blocks, vectors)
    return products


def summed(count: int, nodes: Array, vectors: Array) -> Array:
    """(count, 3): the total at each node, where `vectors` has one for each entry of `nodes`."""
    parts = vectors.reshape(-1, 3).T
    return np.stack([np.bincount(nodes.ravel(), part, count) for part in parts], axis=1)


def block_matrix(count: int, rows: Array, columns: Array, blocks: Array) -> Any:
    """(3 count, 3 count), with a block for each entry of `rows`. Those in one place add up."""
    from scipy.sparse import bsr_array, csr_array

    places, place = np.unique(rows.ravel() * count + columns.ravel(), return_inverse=True)
    each = np.arange(len(place) + 1)
    adding = csr_array((np.ones(len(place)), place, each), (len(place), len(places))).T
    totals = (adding @ blocks.reshape(-1, 9)).reshape(-1, 3, 3)
    starts = np.searchsorted(places, np.arange(count + 1) * count)
    return bsr_array((totals, places % count, starts), (3 * count,) * 2).tocsr()


def on_axes(matrix: Any) -> Any:
    """A matrix over nodes, as one that does the same on each axis."""
    from scipy.sparse import eye_array, kron

    return kron(matrix, eye_array(3), "csr")
