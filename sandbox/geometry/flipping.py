"""Flipping the edges of a surface's triangles toward Delaunay's, which have no needless slivers."""

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.geometry.mesh import Mesh, edge_keys, pair_keys

_MARGIN = 0.3  # rad. Within this, the two diagonals are about as good as each other.
_MOST_PASSES = 50


def flipped(mesh: Mesh, kept: Array) -> Mesh:
    """Of a mesh that is wound one way. `kept` has the `pair_keys` of the edges that must stay.

    An edge is flipped if the two angles that face it sum to well over 180°.
    """
    mesh = mesh._replace(triangles=mesh.triangles.copy())
    for _ in range(_MOST_PASSES):
        keys, wings = edge_keys(mesh.triangles).ravel(), mesh.wing_corners()
        tips, ends = mesh.triangles.ravel()[wings], mesh.triangles[wings // 3, (wings + 1) % 3]
        excess = _angles(mesh)[wings].sum(axis=1) - np.pi
        is_due = (excess > _MARGIN) & ~np.isin(keys[wings[:, 0]], kept)
        due = np.flatnonzero(is_due & ~np.isin(pair_keys(tips), keys) & (ends[:, 0] != ends[:, 1]))
        if not len(due):
            break
        # The worst go first. A pass changes each triangle, and makes each edge, only once.
        due = due[np.argsort(-excess[due], kind="stable")]
        due = due[_is_first((wings[due] // 3).ravel()).reshape(-1, 2).all(axis=1)]
        due = due[_is_first(pair_keys(tips[due]))]
        mesh.triangles[wings[due] // 3] = np.stack([tips[due], ends[due], tips[due, ::-1]], axis=-1)
    return mesh


def _angles(mesh: Mesh) -> Array:
    """(3 t,), in radians: at each corner."""
    corners = mesh.vertices[mesh.triangles]
    a, b = (np.roll(corners, shift, axis=1) - corners for shift in (1, 2))
    angles: Array = np.arctan2(np.linalg.norm(np.cross(a, b), axis=2), (a * b).sum(axis=2))
    return angles.ravel()


def _is_first(values: Array) -> Array:
    is_first = np.zeros(len(values), bool)
    is_first[np.unique(values, return_index=True)[1]] = True
    return is_first
