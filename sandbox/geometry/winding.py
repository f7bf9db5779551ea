"""Making the faces of a mesh agree on which side is out.

A patch is a set of triangles that are joined by edges where just two meet. One that is closed is a
shell. A patch with one side only, as a Möbius strip has, cannot agree and is left as it is.
"""

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.geometry.mesh import Mesh, edge_keys

_FLAT = 1e-9  # Volume / area^1.5 below which a shell has no inside.


def oriented(mesh: Mesh) -> Mesh:
    """The same triangles in the same order, with some reversed.

    A shell faces out, unless it lies within another and was wound against it: that is a cavity.
    An open patch faces the way that most of its area did.
    """
    if not len(mesh.triangles):
        return mesh
    patch, is_reversed = _patches(mesh.triangles)
    area = np.linalg.norm(mesh.area_vectors(), axis=1)
    is_minority = np.bincount(patch, np.where(is_reversed, -area, area)) < 0
    mesh = _reversed(mesh, is_reversed ^ is_minority[patch])

    a, b, c = (mesh.vertices[corner] for corner in mesh.triangles.T)
    origin = a[np.unique(patch, return_index=True)[1]][patch]
    volume = np.bincount(patch, ((a - origin) * np.cross(b - a, c - a)).sum(axis=1)) / 6
    is_shell = ~_is_open(mesh.triangles, patch)
    volume *= is_shell & (abs(volume) > _FLAT * np.bincount(patch, area) ** 1.5)
    if volume.min() < 0 < volume.max():
        volume = volume[_outermost(mesh, patch, abs(volume))]
    return _reversed(mesh, volume[patch] < 0)


def _reversed(mesh: Mesh, which: Array) -> Mesh:
    return mesh._replace(
        triangles=np.where(which[:, None], mesh.triangles[:, ::-1], mesh.triangles)
    )


def _directions(triangles: Array) -> Array:
    """For the edge opposite each corner, (m, 3): 1 if it runs to the higher vertex, or -1."""
    signs: Array = np.sign(triangles[:, [2, 0, 1]] - triangles[:, [1, 2, 0]])
    return signs


def _patches(triangles: Array) -> tuple[Array, Array]:
    """Each triangle's patch, (m,), and whether it is wound against that patch's first, (m,)."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    count, directions = len(triangles), _directions(triangles)
    corners = np.flatnonzero(directions.all(axis=1).repeat(3))  # Skip degenerate triangles.
    keys = edge_keys(triangles).ravel()[corners]
    _, starts, uses = np.unique(np.sort(keys), return_index=True, return_counts=True)
    pairs = corners[np.argsort(keys)][starts[uses == 2, None] + np.arange(2)]
    tips = triangles.ravel()[pairs]
    pairs = pairs[tips[:, 0] != tips[:, 1]]  # A triangle and a repeat of it are not neighbours.
    (one, other), clashes = pairs.T // 3, directions.ravel()[pairs].sum(axis=1) != 0

    # A graph of sides: triangle k's front is node 2k and its back 2k + 1. Neighbours that clash
    # join front to back. Each side of a patch is then one component.
    ends = np.r_[2 * one, 2 * one + 1], np.r_[2 * other + clashes, 2 * other + ~clashes]
    graph = coo_array((np.ones(len(ends[0]), bool), ends), shape=(2 * count, 2 * count))
    front, back = connected_components(graph, directed=False)[1].reshape(-1, 2).T
    _, first, patch = np.unique(np.minimum(front, back), return_index=True, return_inverse=True)
    return patch, front != front[first][patch]


def _is_open(triangles: Array, patch: Array) -> Array:
    """For each patch, whether it has an edge that is traversed more often in one direction."""
    edge = np.unique(edge_keys(triangles).ravel(), return_inverse=True)[1]
    keys, group = np.unique(patch.repeat(3) * len(edge) + edge, return_inverse=True)
    excess = np.bincount(group, _directions(triangles).ravel())
    is_open: Array = np.bincount(keys // len(edge), abs(excess)) > 0
    return is_open


def _outermost(mesh: Mesh, patch: Array, volume: Array) -> Array:
    """For each patch, the largest shell around it, or itself. Only shells have a `volume`."""
    from scipy.spatial import KDTree

    corners = mesh.vertices[mesh.triangles[np.argsort(patch)]]
    bounds = np.r_[0, np.bincount(patch).cumsum()]
    low = np.minimum.reduceat(corners.min(axis=1), bounds[:-1])
    high = np.maximum.reduceat(corners.max(axis=1), bounds[:-1])
    probes, outermost = corners[bounds[:-1]].mean(axis=1), np.arange(len(volume))
    tree, centres, reach = KDTree(probes), (low + high) / 2, (high - low).max(axis=1) * 0.501
    encloses_others = tree.query_ball_point(centres, reach, p=np.inf, return_length=True) > 1
    by_size = np.argsort(-volume, kind="stable")
    for shell in by_size[(encloses_others & (volume > 0))[by_size]]:
        if outermost[shell] != shell:
            continue
        near = np.array(tree.query_ball_point(centres[shell], reach[shell], p=np.inf))
        fits = ((low[near] >= low[shell]) & (high[near] <= high[shell])).all(axis=1)
        is_free = (outermost[near] == near) & (volume[near] > 0) & (volume[near] < volume[shell])
        for inner in near[fits & is_free]:
            if (
                abs(_winding_number(corners[bounds[shell] : bounds[shell + 1]], probes[inner]))
                > 0.5
            ):
                outermost[inner] = shell
    return outermost


def _winding_number(corners: Array, point: Array) -> float:
    """How often triangles, (m, 3, 3), surround a point: their solid angle over a sphere's."""
    rays = corners - point
    rays /= np.maximum(np.linalg.norm(rays, axis=2, keepdims=True), 1e-300)
    a, b, c = rays.transpose(1, 0, 2)
    halves = np.arctan2((a * np.cross(b, c)).sum(axis=1), 1 + (a * b + b * c + c * a).sum(axis=1))
    return float(halves.sum() / (2 * np.pi))
