from collections.abc import Callable
from functools import cache, cached_property
from typing import Annotated, Any

import numpy as np

from sandbox.colliders.collider import Collider
from sandbox.colliders.features import Features, Gaps
from sandbox.colliders.protocol import (
    FACE_SKINS,
    MISS,
    Arc,
    ColliderData,
    Impact,
    Probe,
    flag_where,
)
from sandbox.colliders.resolver import stop_at_shell
from sandbox.colliders.triangles import Triangle, sweep_triangle
from sandbox.compute.arrays import Array, Flags, single
from sandbox.compute.gpu.glsl.arguments import Resident
from sandbox.compute.jit import callback, inline, locate, table_at
from sandbox.geometry import bvh, triangle_tree
from sandbox.geometry.creases import split_at_creases
from sandbox.geometry.gltf_materials import Materials, ModelMaterial, read_materials
from sandbox.geometry.mesh import Mesh
from sandbox.geometry.models import MODEL_FILE, read_model
from sandbox.geometry.ridges import Ridges
from sandbox.geometry.triangle_tree import (
    DistanceField,
    distance_field,
    is_within,
    may_cross,
    next_branch,
    vector_at,
)
from sandbox.geometry.winding import oriented
from sandbox.maths import rotations
from sandbox.maths.vec import Vec, dot, length, unit
from sandbox.schema.assets import Asset, model_scale, read_with
from sandbox.schema.declarations import REQUIRED, declare, param
from sandbox.schema.values import Number, Switch, Vector


@inline
def _skin_of(collider: ColliderData) -> float:
    """Of its edges. Its faces point every way, so it is the same along each axis."""
    skin: float = max(collider.skin[0], collider.skin[1], collider.skin[2])
    return skin


@inline
def _may_touch(shape: tuple[DistanceField, float], a: Vec, b: Vec, margin: Vec) -> bool:
    field, skin = shape
    return is_within(field, (a + b) * 0.5, length(margin) + length((b - a) * 0.5) + skin)


@inline
def _shape(collider: ColliderData, boxes: Array, distances: Any, cells: int) -> Any:
    skin = single(2.0 * FACE_SKINS * _skin_of(collider))
    return distance_field(boxes, distances, cells, collider.scale), skin


@callback
def flag(collider: ColliderData, probe: Probe, flags: Flags, bit: int) -> None:
    boxes, distances = table_at(collider.boxes, single), table_at(collider.distances, single)
    shape = _shape(collider, boxes, distances, distances.shape[1])
    flag_where(_may_touch, shape, collider, probe, flags, bit)


@callback
def impact(collider: ColliderData, arc: Arc, radius: float) -> Impact:
    """One that has sunk into a face's skin is lifted out, unless another triangle is in the way."""
    first, path = MISS, arc
    for attempt in range(2):  # A loop, so that the search is compiled once.
        met, lift = _search(collider, path, radius)
        if attempt == 0:
            first, path = met, Arc(arc.start, lift, lift * 0.0)
            if met.depth > 0.0 or length(lift) == 0.0:
                break
        elif met.share > 1.0:
            first = Impact(0.0, unit(path.lead), length(path.lead))
    return first


@inline
def _search(collider: ColliderData, arc: Arc, radius: float) -> tuple[Impact, Vec]:
    """The first impact with any triangle, and the longest lift that one asks for."""
    boxes, corners = table_at(collider.boxes, np.float32), table_at(collider.corners, np.float32)
    skin, scale, per_metre = _skin_of(collider), collider.scale, 1.0 / collider.scale
    (x, y, z), reach = arc.bend * 0.25, radius + 2.0 * FACE_SKINS * skin
    margin = Vec(abs(x) + reach, abs(y) + reach, abs(z) + reach) * per_metre
    start, whole = arc.start * per_metre, (arc.lead + arc.bend) * (0.5 * per_metre)
    node, first, half, longest = 1, MISS, whole, whole * 0.0
    while node:
        if may_cross(boxes, node, start + half, half, margin):
            if node < len(corners):
                node *= 2
                continue
            leaf = node - len(corners)
            a, b = vector_at(corners, leaf, 0) * scale, vector_at(corners, leaf, 3) * scale
            triangle = Triangle(a, b, vector_at(corners, leaf, 6) * scale, Vec(skin, skin, skin))
            met, lift = sweep_triangle(triangle, arc, radius)
            longest = lift if dot(lift, lift) > dot(longest, longest) else longest
            if met.share <= 1.0 and (met.share < first.share or met.depth > first.depth):
                first, half = met, whole * met.share
                if met.depth > 0.0:  # Only a nearer triangle can be deeper.
                    nearer = (reach - met.depth) * per_metre
                    margin = Vec(nearer, nearer, nearer)
        node = next_branch(node)
    return first, longest


_KEPT = 32  # Sets of features. Each body that meets a model has its own.

Part = tuple[Mesh, ModelMaterial | None]


class Model:
    """A file's triangles, and what is worked out from them once, however its collider is edited."""

    def __init__(self, mesh: Mesh, materials: Materials | None = None) -> None:
        self._mesh, self._scaled = mesh, dict[float, Mesh]()
        self._materials, self._scaled_parts = materials, dict[float, list[Part]]()
        self._features: dict[tuple[float, Gaps], Features | None] = {}
        used = mesh.vertices[np.bincount(mesh.triangles.ravel(), minlength=len(mesh.vertices)) > 0]
        self.bounds, self.triangles = np.array([used.min(0), used.max(0)]), len(mesh.triangles)

    @cached_property
    def tree(self) -> triangle_tree.TriangleTree:
        return triangle_tree.tree_of(self._mesh)

    def surface(self, scale: float) -> Mesh:
        """To be drawn. It is the same object until the scale changes."""
        if scale not in self._scaled:
            self._scaled = {scale: self._creased._replace(vertices=self._creased.vertices * scale)}
        return self._scaled[scale]

    def parts(self, scale: float) -> list[Part]:
        """Likewise, but a surface for each of its materials."""
        if scale not in self._scaled_parts:
            parts = [(m._replace(vertices=m.vertices * scale), of) for m, of in self._parts]
            self._scaled_parts = {scale: parts}
        return self._scaled_parts[scale]

    def features(self, scale: float, gaps: Gaps) -> Features | None:
        if (scale, gaps) not in self._features:
            height = max(gaps.clearance / 2, gaps.radius / 100)
            edges = self._ridges.standing_out(height / scale, gaps.radius / scale)
            found = Features(self._ridges.vertices * scale, edges, gaps) if len(edges) else None
            self._features = dict([*self._features.items()][-_KEPT:]) | {(scale, gaps): found}
        return self._features[scale, gaps]

    @cached_property
    def _ridges(self) -> Ridges:
        return Ridges(self._mesh.welded())

    @cached_property
    def _creased(self) -> Mesh:
        return split_at_creases(oriented(self._mesh.welded()))

    @cached_property
    def _parts(self) -> list[Part]:
        if not self._materials:
            return [(self._creased, None)]
        (vertices, triangles), (each, of_triangle) = self._mesh, self._materials
        parts = []
        for number in np.unique(of_triangle):
            used, corners = np.unique(triangles[of_triangle == number], return_inverse=True)
            if len((part := Mesh(vertices[used], corners.reshape(-1, 3)).welded()).triangles):
                parts.append((split_at_creases(part), each[number]))
        return parts


@cache
def _stand_in() -> triangle_tree.TriangleTree:
    """For a model that touches nothing, whose own tree would be slow to build and never read."""
    return triangle_tree.tree_of(Mesh(np.eye(3), np.array([[0, 1, 2]])))


ModelFile = Annotated[
    Asset[Model], read_with(lambda path: Model(read_model(path), read_materials(path))), MODEL_FILE
]


@declare
class MeshCollider(Collider):
    """A model's surface, as a thin shell. Things stay on the side of it that they are on."""

    type = "mesh"
    is_thin = True
    kernels = (flag, impact, stop_at_shell, bvh.refit, triangle_tree.fill_distances)
    file: ModelFile = param(REQUIRED, "Open or closed, and wound either way")
    scale: Number = model_scale()
    rotation: Vector = param((0.0, 0.0, 0.0), rotations.HELP, unit="°", slider=(-180, 180))
    backdrop: Switch = param(
        False,
        "Draw it as a set: one-sided, in a glTF's materials, and not in transparent pictures",
        advanced=True,
    )
    shadows: Switch = param(True, "Cast them. A far one that does blurs all others", advanced=True)

    @property
    def vertex_count(self) -> int:
        return 2 * self.file.content.triangles

    def turn(self) -> Array:
        return rotations.from_angles(self.rotation)

    def fields(self) -> dict[str, Any]:
        half = abs(self.file.content.bounds).max(axis=0) * self.scale
        addresses = {name: locate(table) for name, table in self.tables().items()}
        return {"half": half, "scale": self.scale, "thin": stop_at_shell.address, **addresses}

    def tables(self) -> dict[str, Array]:
        return self._tree()._asdict()

    def near_test(self, data: ColliderData) -> tuple[Callable[..., bool], Any]:
        boxes, _, distances = self._tree()
        return _may_touch, _shape(data, boxes, Resident(distances), distances.shape[1])

    def mesh(self) -> Mesh:
        return self.file.content.surface(self.scale)

    def features(self, gaps: Gaps) -> Features | None:
        return self.file.content.features(self.scale, gaps)

    def _tree(self) -> triangle_tree.TriangleTree:
        return _stand_in() if self.backdrop and self.targets == () else self.file.content.tree
