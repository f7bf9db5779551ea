"""Drawing `Rods`, instanced. Each is a wire around a path between two points."""

from collections.abc import Iterable
from typing import NamedTuple

import moderngl
import numpy as np

from sandbox.appearance.items import Rods, RodShape
from sandbox.compute.arrays import Array
from sandbox.geometry.mesh import grid_triangles
from sandbox.geometry.primitives import geodesic_sphere
from sandbox.render.gpu import ResourceOwner, assign, pbr_defines, upload
from sandbox.schema.materials import Pbr

_COARSE_ABOVE = 400  # Above this many of a shape, each gets fewer triangles.
_TURNS = 11
_BURNT_RADIUS = 0.35  # The share of it that is left at the last.


class _Kind(NamedTuple):
    """Rods that one call draws."""

    shape: RodShape
    burns: bool
    pbr: Pbr | None


class RodRenderer(ResourceOwner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._depth = self.program("rod.vert", "depth_only.frag", "SHADOW_PASS")
        self._shaded: dict[tuple[str, ...], moderngl.Program] = {}
        self._program_for(())  # At once, so that no frame waits for it.
        self._models: dict[tuple[_Kind, bool], _Model] = {}
        self.prepare(())

    def prepare(self, items: Iterable[Rods]) -> None:
        by_kind: dict[_Kind, list[Array]] = {}
        self.bounds: list[Array] = []  # Low and high corners, (2, 3).
        for item in items:
            if len(item.ends) and item.radius:
                kind = _Kind(item.shape, item.burn is not None, item.pbr)
                by_kind.setdefault(kind, []).append(_instances(item))
                points = item.ends.reshape(-1, 3).T.copy()
                low, high = points.min(axis=1) - item.radius, points.max(axis=1) + item.radius
                self.bounds.append(np.array([low, high]))
        unused, self._models = self._models, {}
        for kind, parts in by_kind.items():
            rows = np.concatenate(parts)
            key = kind, len(rows) > _COARSE_ABOVE
            shaded = self._program_for(("BURN",) * kind.burns + pbr_defines(kind.pbr))
            model = (
                unused.pop(key) if key in unused else self.own(_Model(shaded, self._depth, *key))
            )
            model.update(rows)
            self._models[key] = model
        for model in unused.values():
            self.discard(model)

    def draw(self, shadow_pass: bool) -> None:
        for model in self._models.values():
            model.draw(shadow_pass)

    def _program_for(self, defines: tuple[str, ...]) -> moderngl.Program:
        if defines not in self._shaded:
            self._shaded[defines] = self.program("rod.vert", "rod.frag", "SHADOWS", *defines)
        return self._shaded[defines]


class _Model(ResourceOwner):
    def __init__(
        self, shaded: moderngl.Program, depth: moderngl.Program, kind: _Kind, is_coarse: bool
    ) -> None:
        super().__init__(context := shaded.ctx)
        self._pbr, (vertices, triangles) = kind.pbr, _mesh(kind.shape, is_coarse)
        mesh = self.own(context.buffer(vertices.astype(np.float32, order="C")))
        indices = self.own(context.buffer(triangles.astype(np.uint32, order="C")))
        self._instances = instances = self.own(context.buffer(reserve=44, dynamic=True))
        per_vertex, ends = (mesh, "4f 3f", "path", "outward"), ("start", "end", "radius")
        tinted, skipped = ["3f 3f 1f 4f/i", *ends, "instance_color"], "16x"
        if kind.burns:
            tinted, skipped = ["3f 3f 1f 4f 2f/i", *ends, "instance_color", "burn"], "24x"
        layouts = tinted, [f"3f 3f 1f {skipped}/i", *ends]
        self._arrays = [
            self.own(context.vertex_array(program, [per_vertex, (instances, *layout)], indices))
            for program, layout in zip((shaded, depth), layouts, strict=True)
        ]

    def update(self, rows: Array) -> None:
        upload(self._instances, rows)
        self._count = len(rows)

    def draw(self, shadow_pass: bool) -> None:
        assign(self._arrays[shadow_pass].program, pbr=self._pbr)
        self._arrays[shadow_pass].render(instances=self._count)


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
