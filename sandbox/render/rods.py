"""Tubes, coils and balls, instanced. Each is a wire around a path between two points."""

from typing import Literal

import moderngl
import numpy as np
from numpy.typing import ArrayLike

from sandbox.compute.arrays import Array
from sandbox.geometry.mesh import grid_triangles
from sandbox.geometry.primitives import geodesic_sphere
from sandbox.render.gpu import Owner

Shape = Literal["tube", "coil", "ball"]
_MANY = 400  # Above this many of a shape, each gets fewer triangles.
_TURNS = 11


class Rods(Owner):
    """What is added after `clear` is drawn."""

    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._programs = (
            self.program("rod.vert", "rod.frag", "SHADOWS"),
            self.program("rod.vert", "nothing.frag", "CASTING"),
        )
        self._models: dict[
            tuple[Shape, bool], tuple[moderngl.Buffer, list[moderngl.VertexArray]]
        ] = {}
        self.clear()

    def clear(self) -> None:
        self._added: dict[Shape, list[Array]] = {}
        self.bounds: list[Array] = []  # Low and high corners, (2, 3).

    def add(self, shape: Shape, ends: Array, radius: float, color: ArrayLike, shine: float) -> None:
        """`ends` is (n, 2, 3), and `color` is linear, (3,) or (n, 3)."""
        if len(ends) and radius:
            rows = np.empty((len(ends), 11), np.float32)
            rows[:, :6] = ends.reshape(-1, 6)
            rows[:, 6] = radius
            rows[:, 7:10] = color
            rows[:, 10] = shine
            self._added.setdefault(shape, []).append(rows)
            points = ends.reshape(-1, 3).T.copy()
            self.bounds.append(np.array([points.min(axis=1) - radius, points.max(axis=1) + radius]))

    def draw(self, casting: bool) -> None:
        for shape, parts in self._added.items():
            rows = np.concatenate(parts)
            instances, arrays = self._model(shape, len(rows) > _MANY)
            instances.orphan(rows.nbytes)
            instances.write(rows)
            arrays[casting].render(instances=len(rows))

    def _model(
        self, shape: Shape, is_coarse: bool
    ) -> tuple[moderngl.Buffer, list[moderngl.VertexArray]]:
        if (shape, is_coarse) not in self._models:
            context, (vertices, triangles) = self.context, _mesh(shape, is_coarse)
            own = self.own(context.buffer(vertices.astype(np.float32, order="C")))
            indices = self.own(context.buffer(triangles.astype(np.uint32, order="C")))
            instances = self.own(context.buffer(reserve=44, dynamic=True))
            places, ends = (own, "4f 3f", "path", "outward"), ("start", "end", "radius")
            contents = (
                [places, (instances, "3f 3f 1f 4f/i", *ends, "paint")],
                [places, (instances, "3f 3f 1f 16x/i", *ends)],
            )
            arrays = [
                self.own(context.vertex_array(program, content, indices))
                for program, content in zip(self._programs, contents, strict=True)
            ]
            self._models[shape, is_coarse] = instances, arrays
        return self._models[shape, is_coarse]


def _mesh(shape: Shape, is_coarse: bool) -> tuple[Array, Array]:
    """Each vertex has its path's x and y in radii, its share of the way, its wire, and a normal."""
    if shape == "ball":
        normals, triangles = geodesic_sphere(1.0, 0 if is_coarse else 3)
        return np.hstack([np.tile([0, 0, 0, 1], (len(normals), 1)), normals]), triangles
    around = np.linspace(0, 2 * np.pi, 6 if is_coarse else 13)
    way, turn, out, wire = np.array([0.0, 1.0]), np.zeros(2), np.zeros(2), 1.0
    if shape == "coil":
        way = np.linspace(0, 1, _TURNS * (6 if is_coarse else 20) + 1)
        turn = way * _TURNS * 2 * np.pi
        out = (np.minimum(way, 1 - way) * 2 * _TURNS).clip(0, 1)
        wire = 0.14
        way = np.concatenate([[0], 0.1 + 0.8 * way[1:-1], [1]])
    radial = np.stack([np.cos(turn), np.sin(turn), 0 * turn], axis=1)
    # Around a coil's wire lie its radius and its axis; around a straight piece, two radii.
    other = np.where(out[:, None] > 0.2, [0, 0, 1], np.cross(radial, [0, 0, 1]) * -1)
    normals = radial[:, None] * np.cos(around)[:, None] + other[:, None] * np.sin(around)[:, None]
    path = np.column_stack([radial[:, :2] * out[:, None], way, np.full(len(way), wire)])
    vertices = np.hstack([path.repeat(len(around), axis=0), normals.reshape(-1, 3)])
    return vertices, grid_triangles(len(around), len(way))
