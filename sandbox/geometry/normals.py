"""Area-weighted vertex normals."""

import numpy as np

from sandbox.compute.arrays import Array, IndexTable, Table64
from sandbox.compute.jit import kernel
from sandbox.maths.vec import cross, load, store


def vertex_areas(position: Array, triangles: Array) -> Array:
    """Each vertex's normal times its share of the area, (3, n), for `position`, (3, n)."""
    areas = np.zeros_like(position)
    sum_area_vectors(position, np.ascontiguousarray(triangles, np.int64), areas)
    return areas


@kernel
def sum_area_vectors(position: Table64, triangles: IndexTable, areas: Table64) -> None:
    for k in range(len(triangles)):
        corner = load(position, 0, triangles[k, 0])
        b, c = load(position, 0, triangles[k, 1]), load(position, 0, triangles[k, 2])
        third = cross(b - corner, c - corner) * (1 / 6)
        for vertex in triangles[k]:
            store(areas, 0, vertex, load(areas, 0, vertex) + third)
