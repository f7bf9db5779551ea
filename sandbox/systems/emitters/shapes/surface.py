"""The surface of a mesh, from a file or from a collider."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from sandbox.colliders.collider import Collider
from sandbox.compute.arrays import Row64, Table32, Table64
from sandbox.compute.jit import kernel
from sandbox.geometry.mesh import Mesh
from sandbox.geometry.obj import MeshFile
from sandbox.geometry.winding import oriented
from sandbox.maths.random import uniform
from sandbox.maths.vec import Vec, cross, load, unit
from sandbox.schema.assets import Asset
from sandbox.schema.declarations import POSITIVE, REQUIRED, declare, param
from sandbox.schema.motion import Placed
from sandbox.schema.values import Name, Number
from sandbox.systems.emitters.shapes.shape import Litter, Sampler, Shape, rng_of, settle


@kernel
def place_on_triangles(
    pool: Table32, litter: Litter, corners: Table64, areas: Row64, offset: Vec, velocity: Vec
) -> None:
    """`corners` is (9, m), and `areas` is the running total of the triangles' areas."""
    for k in range(litter.size):
        rng = rng_of(litter, k)
        target, low, high = uniform(rng, 0) * areas[-1], 0, len(areas) - 1
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if areas[middle] <= target else (low, middle)
        a = load(corners, 0, low)
        ab, ac = load(corners, 3, low) - a, load(corners, 6, low) - a
        u, v = uniform(rng, 1), uniform(rng, 2)
        if u + v > 1.0:
            u, v = 1.0 - u, 1.0 - v
        a += offset + velocity * (k * litter.spacing)
        settle(pool, litter, k, a + ab * u + ac * v, unit(cross(ab, ac)))


class _Triangles:
    def __init__(self, mesh: Mesh, carrier: Placed) -> None:
        self._carrier = carrier
        self._corners = np.ascontiguousarray(mesh.vertices[mesh.triangles].reshape(-1, 9).T)
        self._areas = np.linalg.norm(mesh.area_vectors(), axis=1).cumsum()
        self._reach = float(np.linalg.norm(mesh.vertices, axis=1).max())

    def place(self, pool: Table32, litter: Litter) -> None:
        offset, velocity = map(Vec.of, self._carrier.path(litter.time))
        place_on_triangles(pool, litter, self._corners, self._areas, offset, velocity)

    def reach(self, clock: float) -> float:
        return self._reach


@lru_cache(maxsize=8)  # Each edit of an emitter asks again.
def _facing_out(file: Asset[Mesh]) -> Mesh:
    """Vertices at one place become one, so that faces agree across a seam. Every face is kept."""
    places, index = np.unique(file.content.vertices, axis=0, return_inverse=True)
    return oriented(Mesh(places, index.ravel()[file.content.triangles]))


@declare
class MeshSurface(Shape):
    """The faces of an OBJ file, evenly by area."""

    type = "mesh"
    kernels = (place_on_triangles,)
    file: MeshFile = param(REQUIRED, "An OBJ file")
    scale: Number = param(1.0, "Metres to the file's unit", limits=POSITIVE, slider=(0.01, 10))

    def sampler(self, colliders: Mapping[str, Collider]) -> Sampler:
        vertices, triangles = _facing_out(self.file)
        return _Triangles(Mesh(vertices * self.scale, triangles), Placed())


@declare
class ColliderSurface(Shape):
    """The surface of a collider, such as terrain. The emitter's position is an offset from it."""

    type = "collider"
    kernels = (place_on_triangles,)
    name: Name = param(REQUIRED, "Which collider", refers_to=("colliders",))

    def sampler(self, colliders: Mapping[str, Collider]) -> Sampler:
        collider = colliders[self.name]
        vertices, triangles = collider.mesh()
        return _Triangles(Mesh(vertices @ collider.turn().T, triangles), collider)
