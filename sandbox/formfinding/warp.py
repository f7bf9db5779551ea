"""How far faces are from flat: the gap between a quad's diagonals, over their mean length."""

from typing import Any

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.formfinding.shape import norms
from sandbox.geometry.drawings.net import Faces, sides_of


class Panels:
    """Faces as quads to measure. A triangle has none, and a larger face several."""

    def __init__(self, faces: Faces) -> None:
        self.count = len(faces)
        sizes = np.fromiter(map(len, faces), np.int64, len(faces))
        corners, firsts = sides_of(faces)[:, 0], sizes.cumsum() - sizes
        quads, owners = [np.zeros((0, 4), np.int64)], [np.zeros(0, np.int64)]
        for size in np.unique(sizes[sizes > 3]):
            # Consecutive corners span the face. Spread ones catch warp across straight sides.
            runs = np.array([np.arange(4), np.arange(4) * size // 4])
            picks = (runs + np.arange(size)[:, None, None]).reshape(-1, 4) % size
            picks, found = np.unique(np.sort(picks), axis=0), np.flatnonzero(sizes == size)
            quads.append(corners[firsts[found, None, None] + picks].reshape(-1, 4))
            owners.append(found.repeat(len(picks)))
        self.quads, self._owners = np.concatenate(quads), np.concatenate(owners)

    def warp(self, nodes: Array) -> Array:
        """Each face's warp: that of its worst quad."""
        worst = np.zeros(self.count)
        np.maximum.at(worst, self._owners, abs(twist(nodes, self.quads)))
        return worst


def twist(nodes: Array, quads: Array) -> Array:
    """Warp with a sign, (k,), for `quads`, (k, 4)."""
    a, b, c, d = nodes[quads.T]
    mean_length = (norms(c - a) + norms(d - b)) / 2
    signed: Array = (_normal(c - a, d - b) * (b - a)).sum(axis=1) / mean_length.clip(1e-300)
    return signed


def twist_gradient(nodes: Array, quads: Array) -> Any:
    """Sparse, (k, 3n). The gap moves with the two points at which the diagonals are nearest."""
    from scipy.sparse import csr_array

    a, b, c, d = nodes[quads.T]
    u, v = c - a, d - b
    normal, area = _normal(u, v), norms(np.cross(u, v)).clip(1e-300)
    s, t = ((np.cross(b - a, line) * normal).sum(axis=1) / area for line in (v, u))
    of_gap = np.stack([s - 1, 1 - t, -s, t], axis=1)[..., None] * normal[:, None]
    first, second = norms(u).clip(1e-150)[:, None], norms(v).clip(1e-150)[:, None]
    of_length = np.stack([-u / first, -v / second, u / first, v / second], axis=1) / 2
    slopes = (
        (of_gap - twist(nodes, quads)[:, None, None] * of_length) * 2 / (first + second)[:, None]
    )
    columns, rows = 3 * quads[..., None] + np.arange(3), np.arange(len(quads) + 1) * 12
    return csr_array((slopes.ravel(), columns.ravel(), rows), (len(quads), nodes.size))


def _normal(u: Array, v: Array) -> Array:
    """Zero where the two are parallel, as the quad is then flat."""
    normal = np.cross(u, v)
    size = norms(normal)
    unit: Array = normal * ((size > 1e-9 * norms(u) * norms(v)) / size.clip(1e-300))[:, None]
    return unit
