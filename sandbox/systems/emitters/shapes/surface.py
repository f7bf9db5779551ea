"""The surface of a mesh, from a file or from a collider."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from sandbox.colliders.collider import Collider
from sandbox.compute.arrays import Table32
from sandbox.compute.jit import callback, inline, locate, table_at
from sandbox.geometry.mesh import Mesh
from sandbox.geometry.models import MeshFile
from sandbox.geometry.winding import oriented
from sandbox.maths.random import uniform
from sandbox.maths.rotations import turned_by
from sandbox.maths.vec import Vec, cross, length, load, times, unit, wide
from sandbox.schema.assets import Asset
from sandbox.schema.declarations import POSITIVE, REQUIRED, declare, param
from sandbox.schema.values import Name, Number
from sandbox.systems.emitters.shapes.shape import (
    Birth,
    Births,
    Geometry,
    Shape,
    ShapeData,
    place_each,
)

# Of its reach. A moving shell's pose at a birth is not exact, and none may start behind it.
_LIFT = 0.003
_AREA = 9  # The row of the running total of areas, after three corners.


@inline
def sample(shape: ShapeData, birth: Birth) -> tuple[Vec, Vec]:
    rng, table = birth.rng, table_at(shape.table, np.float64)
    low, high = 0, table.shape[1] - 1
    target = uniform(rng, 0) * table[_AREA, high]
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if table[_AREA, middle] <= target else (low, middle)
    a = load(table, 0, low)
    ab, ac = load(table, 3, low) - a, load(table, 6, low) - a
    u, v = uniform(rng, 1), uniform(rng, 2)
    if u + v > 1.0:
        u, v = 1.0 - u, 1.0 - v
    spun = wide(shape.spun[0]), wide(shape.spun[1]), wide(shape.spun[2])
    point, normal = times(spun, a + ab * u + ac * v), times(spun, unit(cross(ab, ac)))
    if length(wide(shape.spin)) > 0.0:
        point = turned_by(wide(shape.spin), birth.elapsed, point)
        normal = turned_by(wide(shape.spin), birth.elapsed, normal)
    point += wide(shape.origin) + wide(shape.velocity) * birth.elapsed
    return point + normal * shape.lift, normal


@callback
def place(shape: ShapeData, pool: Table32, births: Births, stream: int) -> None:
    place_each(sample, shape, pool, births, stream)


def _geometry_of(mesh: Mesh, carrier: Collider | None) -> Geometry:
    table = np.empty((_AREA + 1, len(mesh.triangles)))
    table[:_AREA] = mesh.vertices[mesh.triangles].reshape(-1, _AREA).T
    table[_AREA] = np.linalg.norm(mesh.area_vectors(), axis=1).cumsum()
    reach = float(np.linalg.norm(mesh.vertices, axis=1).max())
    fields = {"table": locate(table), "spun": np.eye(3)}
    if carrier and (carrier.motion or any(carrier.spin)):
        fields |= {"spin": np.radians(carrier.spin), "lift": _LIFT * reach * carrier.is_thin}
    return Geometry(fields, reach, table, carrier)


@lru_cache(maxsize=8)  # Each edit of the shape asks again.
def _facing_out(file: Asset[Mesh]) -> Mesh:
    """Vertices at one place become one, so that faces agree across a seam. Every face is kept."""
    places, index = np.unique(file.content.vertices, axis=0, return_inverse=True)
    return oriented(Mesh(places, index.ravel()[file.content.triangles]))


@declare
class MeshSurface(Shape):
    """The faces of a model, evenly by area."""

    type = "mesh"
    sample = staticmethod(sample)
    kernels = (place,)
    file: MeshFile = param(REQUIRED, "The model")
    scale: Number = param(1.0, "Metres to the file's unit", limits=POSITIVE, slider=(0.01, 10))

    def geometry(self, colliders: Mapping[str, Collider]) -> Geometry:
        vertices, triangles = _facing_out(self.file)
        return _geometry_of(Mesh(vertices * self.scale, triangles), None)


@declare
class ColliderSurface(Shape):
    """The surface of a collider, such as terrain. The emitter's position is an offset from it."""

    type = "collider"
    sample = staticmethod(sample)
    kernels = (place,)
    name: Name = param(REQUIRED, "Which collider", refers_to=("colliders",))

    @property
    def collider_name(self) -> str:
        return self.name

    def geometry(self, colliders: Mapping[str, Collider]) -> Geometry:
        collider = colliders[self.name]
        vertices, triangles = collider.mesh()
        return _geometry_of(Mesh(vertices @ collider.turn().T, triangles), collider)
