"""Drawing `Rods`, instanced. Each is a wire around a path between two points."""

from collections.abc import Iterable
from functools import cached_property

import moderngl
import numpy as np

from sandbox.appearance.items import Rods, RodShape
from sandbox.compute.arrays import Array
from sandbox.geometry.mesh import grid_triangles
from sandbox.geometry.primitives import geodesic_sphere
from sandbox.render.gpu import ResourceOwner, upload

_COARSE_ABOVE = 400  # Above this many of a shape, each gets fewer triangles.
_TURNS = 11
_BURNT_RADIUS = 0.35  # The share of it that is left at the last.


class RodRenderer(ResourceOwner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._programs = (
            self.program("rod.vert", "rod.frag", "SHADOWS"),
            self.program("rod.vert", "depth_only.frag", "SHADOW_PASS"),
        )
        self._models: dict[
            tuple[RodShape, bool, bool], tuple[moderngl.Buffer, list[moderngl.VertexArray]]
        ] = {}
        self.prepare(())

    @cached_property
    def _burning(self) -> moderngl.Program:
        return self.program("rod.vert", "rod.frag", "SHADOWS", "BURN")

    def prepare(self, items: Iterable[Rods]) -> None:
        by_kind: dict[tuple[RodShape, bool], list[Array]] = {}
        self.bounds: list[Array] = []  # Low and high corners, (2, 3).
        for item in items:
            if len(item.ends) and item.radius:
                by_kind.setdefault((item.shape, item.burn is not None), []).append(_instances(item))
                points = item.ends.reshape(-1, 3).T.copy()
                low, high = points.min(axis=1) - item.radius, points.max(axis=1) + item.radius
                self.bounds.append(np.array([low, high]))
        self._batches: list[tuple[list[moderngl.VertexArray], int]] = []
        for (shape, burns), parts in by_kind.items():
            rows = np.concatenate(parts)
            instances, arrays = self._model(shape, len(rows) > _COARSE_ABOVE, burns)
            upload(instances, rows)
            self._batches.append((arrays, len(rows)))

    def draw(self, shadow_pass: bool) -> None:
        for arrays, count in self._batches:
            arrays[shadow_pass].render(instances=count)

    def _model(
        self, shape: RodShape, is_coarse: bool, burns: bool
    ) -> tuple[moderngl.Buffer, list[moderngl.VertexArray]]:
        if (shape, is_coarse, burns) not in self._models:
            context, (vertices, triangles) = self.context, _mesh(shape, is_coarse)
            mesh = self.own(context.buffer(vertices.astype(np.float32, order="C")))
            indices = self.own(context.buffer(triangles.astype(np.uint32, order="C")))
            instances = self.own(context.buffer(reserve=44, dynamic=True))
            per_vertex, ends = (mesh, "4f 3f", "path", "outward"), ("start", "end", "radius")
            shaded, depth = self._programs
            tinted, skipped = ["3f 3f 1f 4f/i", *ends, "instance_color"], "16x"
            if burns:
                shaded, skipped = self._burning, "24x"
                tinted = ["3f 3f 1f 4f 2f/i", *ends, "instance_color", "burn"]
            layouts = tinted, [f"3f 3f 1f {skipped}/i", *ends]
            arrays = [
                self.own(context.vertex_array(program, [per_vertex, (instances, *layout)], indices))
                for program, layout in zip((shaded, depth), layouts, strict=True)
            ]
            self._models[shape, is_coarse, burns] = instances, arrays
        return self._models[shape, is_coarse, burns]


def _instances(item: Rods) -> Array:
    rows = np.empty((len(item.ends), 11 if item.burn is None else 13), np.float32)
    rows[:, :6], rows[:, 6] = item.ends.reshape(-1, 6), item.radius
    rows[:, 7:10], rows[:, 10] = item.color, item.shine
    if item.burn is not None:
        rows[:, 11:] = item.burn
        rows[:, 6] *= 1 - (1 - _BURNT_RADIUS) * item.burn[:, 1] ** 2
    return rows


def _mesh(shape: RodShape, is_coarse: bool) -> tuple[Array, Array]:
    """A vertex is its path's x and y in radii, its share of the length, its wire, and a normal."""
    if shape == "ball":
        normals, triangles = geodesic_sphere(1.0, 0 if is_coarse else 3)
        return np.hstack([np.tile([0, 0, 0, 1], (len(normals), 1)), normals]), triangles
    around = np.linspace(0, 2 * np.pi, 6 if is_coarse else 13)
    along, turn, out, wire = np.array([0.0, 1.0]), np.zeros(2), np.zeros(2), 1.0
    if shape == "coil":
        along = np.linspace(0, 1, _TURNS * (6 if is_coarse else 20) + 1)
        turn = along * _TURNS * 2 * np.pi
        out = (np.minimum(along, 1 - along) * 2 * _TURNS).clip(0, 1)
        wire = 0.14
        along = np.concatenate([[0], 0.1 + 0.8 * along[1:-1], [1]])
    radial = np.stack([np.cos(turn), np.sin(turn), 0 * turn], axis=1)
    # Around a coil's wire lie its radius and its axis; around a straight piece, two radii.
    other = np.where(out[:, None] > 0.2, [0, 0, 1], np.cross(radial, [0, 0, 1]) * -1)
    normals = radial[:, None] * np.cos(around)[:, None] + other[:, None] * np.sin(around)[:, None]
    path = np.column_stack([radial[:, :2] * out[:, None], along, np.full(len(along), wire)])
    vertices = np.hstack([path.repeat(len(around), axis=0), normals.reshape(-1, 3)])
    return vertices, grid_triangles(len(around), len(along))
