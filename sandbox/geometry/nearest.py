"""The nearest point of a set of triangles to each of many points, in float64."""

import numpy as np

from sandbox.compute.arrays import Array, Indices, Table64
from sandbox.compute.jit import inline, kernel
from sandbox.geometry.bvh import Bvh, bvh_of, refit
from sandbox.geometry.closest import on_segment, on_triangle
from sandbox.maths.vec import Vec, dot


class NearestPoints:
    def __init__(self, corners: Array) -> None:
        """`corners` is (f, 3, 3). A triangle whose last two are the same is a segment."""
        from scipy.spatial import KDTree

        self._corners = np.ascontiguousarray(corners.reshape(-1, 9), float)
        self._bvh, self._centres = bvh_of(corners.mean(axis=1)), KDTree(corners.mean(axis=1))
        refit(self._bvh, np.hstack([corners.min(axis=1), corners.max(axis=1)], dtype=float))

    def find(self, points: Array) -> tuple[Array, Array]:
        """For `points`, (k, 3): each one's triangle, (k,), and barycentric weights, (k, 3)."""
        found, weights = self._centres.query(points)[1].astype(np.int64), np.empty(points.shape)
        find_nearest(self._bvh, self._corners, np.ascontiguousarray(points), found, weights)
        return found, weights


@inline
def _vector(table: Table64, row: int, column: int) -> Vec:
    return Vec(table[row, column], table[row, column + 1], table[row, column + 2])


@inline
def _measure(corners: Table64, triangle: int, point: Vec) -> tuple[float, Vec]:
    """The squared distance, and the weights."""
    a = _vector(corners, triangle, 0)
    b, c = _vector(corners, triangle, 3), _vector(corners, triangle, 6)
    if dot(c - b, c - b) == 0.0:  # Rounding would give it a normal, and so an inside.
        along = on_segment(point, a, b)
        weights = Vec(1.0 - along, along, 0.0)
    else:
        weights = on_triangle(point, a, b, c)
    apart = point - a - (b - a) * weights.y - (c - a) * weights.z
    return dot(apart, apart), weights


@kernel
def find_nearest(
    bvh: Bvh, corners: Table64, points: Table64, found: Indices, weights: Table64
) -> None:
    """`found` starts as a guess for each point, which bounds the search."""
    leaves, boxes = bvh
    for row in range(len(points)):
        point, node = _vector(points, row, 0), 1
        least, best = _measure(corners, found[row], point)
        while node:
            outside = 0.0
            for axis in range(3):
                at = points[row, axis]
                outside += max(boxes[node, axis] - at, at - boxes[node, axis + 3], 0.0) ** 2
            if outside < least:
                if node < len(leaves):
                    node *= 2
                    continue
                square, own = _measure(corners, leaves[node - len(leaves)], point)
                if square < least:
                    least, best, found[row] = square, own, leaves[node - len(leaves)]
            while node & 1:
                node >>= 1
            node += node > 0
        weights[row, 0], weights[row, 1], weights[row, 2] = best
