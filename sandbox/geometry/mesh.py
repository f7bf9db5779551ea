"""Triangle meshes."""

from typing import NamedTuple

import numpy as np

from sandbox.core.arrays import Array


class Mesh(NamedTuple):
    vertices: Array  # (n, 3) float64, metres
    triangles: Array  # (m, 3) indices, anticlockwise as seen from outside

    def area_vectors(self) -> Array:
        """Each triangle's normal times its area, (m, 3)."""
        a, b, c = (self.vertices[corner] for corner in self.triangles.T)
        return np.cross(b - a, c - a) / 2

    def vertex_normals(self) -> Array:
        """Unit normals, (n, 3), weighted by area. A vertex in no triangle gets zeros."""
        corners = self.triangles.ravel()
        by_axis = np.repeat(self.area_vectors(), 3, axis=0).T
        sums = np.stack([np.bincount(corners, axis, len(self.vertices)) for axis in by_axis], 1)
        normals: Array = sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-300)
        return normals


def grid_triangles(columns: int, rows: int) -> Array:
    """Triangles over vertices numbered row by row. With columns on X and rows on Z they face up."""
    index = np.arange(rows * columns).reshape(rows, columns)
    a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
    return np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)


def sheet(size: tuple[float, float], heights: Array) -> Mesh:
    """A grid in XZ, centred on the origin, with `heights` (rows, columns). Row 0 is toward -Z."""
    rows, columns = heights.shape
    x, z = np.meshgrid(np.linspace(-0.5, 0.5, columns), np.linspace(-0.5, 0.5, rows))
    vertices = np.stack([x * size[0], heights, z * size[1]], axis=-1).reshape(-1, 3)
    return Mesh(vertices, grid_triangles(columns, rows))
