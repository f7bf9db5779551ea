"""Particles and wires as triangles, for a format that has neither."""

from functools import lru_cache

import numpy as np

from sandbox.appearance.drawing import Picture, Sprite
from sandbox.compute.arrays import Array
from sandbox.export.animation.fabrics import png_of
from sandbox.export.animation.parts import Finish, Particles, Texture, TriangleMesh, Wires
from sandbox.export.animation.turns import from_up
from sandbox.geometry.mesh import grid_triangles
from sandbox.geometry.primitives import geodesic_sphere
from sandbox.maths import quaternions

_FEW = 200  # Up to so many balls or wires are rounder.
_MANY = 2000  # Past so many particles, each has as few corners as will do.
_SOFT_OPACITY = 0.3  # A soft sprite fades to its rim, and a solid in its place does not.
_OCTAHEDRON = (
    np.vstack([np.eye(3), -np.eye(3)]),
    np.array([0, 1, 2, 1, 3, 2, 3, 4, 2, 4, 0, 2, 1, 0, 5, 3, 1, 5, 4, 3, 5, 0, 4, 5]),
)
_TETRAHEDRON = (
    np.array([(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)]) / 3**0.5,
    np.array([0, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2]),
)


def _shape_of(particles: Particles) -> TriangleMesh:
    """What each is made of. It is 1 across, and the mean of a ball's vertices is its centre."""
    if particles.shape is not None:
        return particles.shape
    if isinstance(particles.drawing, Picture):
        return _cards(particles.drawing)
    count, is_lit = len(particles), particles.finish.is_lit
    if count > _MANY:
        corners, faces = _OCTAHEDRON if is_lit else _TETRAHEDRON
    else:
        corners, faces = geodesic_sphere(1.0, 1 + is_lit if count <= _FEW else 0)
    normals = corners if is_lit else None
    return TriangleMesh(corners / 2, faces.reshape(-1, 3), particles.finish, normals)


def mesh_of_particles(particles: Particles) -> TriangleMesh:
    shape, count = _shape_of(particles), len(particles)
    arms, normals = shape.vertices[None], None
    if shape.normals is not None:
        normals = np.broadcast_to(shape.normals, (count, *shape.normals.shape))
    if particles.orientation is not None:
        turns = quaternions.to_matrix(particles.orientation).swapaxes(1, 2)
        arms, normals = arms @ turns, None if normals is None else normals @ turns
    vertices = particles.position[:, None] + arms * particles.widths[:, None, None]
    tints = _colors(particles)[:, None].repeat(len(shape.vertices), axis=1)
    if shape.colors is not None:
        tints[..., :3] *= shape.colors
    return TriangleMesh(
        vertices.reshape(-1, 3),
        _repeated(shape.faces, len(shape.vertices), count),
        shape.finish,
        None if normals is None else normals.reshape(-1, 3),
        None if shape.uv is None else np.tile(shape.uv, (count, 1, 1)),
        tints.reshape(-1, 4),
        particles.ids,
    )


def mesh_of_wires(wires: Wires) -> TriangleMesh:
    count, length = wires.widths.shape
    sides = 8 if count <= _FEW else 3
    angle = np.arange(sides) * 2 * np.pi / sides
    ring = np.column_stack([np.cos(angle), 0 * angle, np.sin(angle)])
    turns = quaternions.to_matrix(from_up(np.gradient(wires.points, axis=1)))
    normals = ring @ turns.swapaxes(-1, -2)
    vertices = wires.points[:, :, None] + normals * wires.widths[..., None, None] / 2
    row, column = np.divmod(grid_triangles(sides + 1, length), sides + 1)
    return TriangleMesh(
        vertices.reshape(-1, 3),
        _repeated(row * sides + column % sides, sides * length, count),
        wires.finish,
        normals.reshape(-1, 3),
        colors=wires.colors.repeat(sides, axis=1).reshape(-1, 3),
    )


def _repeated(faces: Array, vertices: int, count: int) -> Array:
    copies: Array = faces + vertices * np.arange(count)[:, None, None]
    return copies.reshape(-1, 3)


def _colors(particles: Particles) -> Array:
    """(n, 4), from 0 to 1. Added light becomes its full colour, as opaque as it is bright."""
    color, opacity = particles.colors, particles.opacity
    peak = color.max(axis=1)
    if particles.is_additive:
        opacity = opacity * peak
    drawing = particles.drawing
    if isinstance(drawing, Sprite) and drawing.shape not in ("disc", "square"):
        opacity = opacity * _SOFT_OPACITY
    color = color / np.maximum(peak, 1e-9 if particles.is_additive else 1)[:, None]
    return np.column_stack([color, opacity]).clip(0, 1)


@lru_cache(maxsize=64)
def _cards(drawing: Picture) -> TriangleMesh:
    """Three that cross, as none can turn to face the eye. A flipbook shows its middle frame."""
    (columns, rows), pixels = drawing.frames, drawing.file.content
    row, column = divmod(columns * rows // 2, columns)
    square = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])
    sides = np.array([pixels.shape[1] / columns, -pixels.shape[0] / rows])
    front = np.column_stack([(square - 0.5) * sides / abs(sides).max(), np.zeros(4)])
    vertices = np.vstack([front, front[:, [2, 1, 0]], front[:, [0, 2, 1]]])
    faces = _repeated(grid_triangles(2, 2), 4, 3)
    uv = (square[faces % 4] + (column, row)) / (columns, rows)
    finish = Finish(texture=Texture(png_of(pixels)), is_lit=False, is_blended=True)
    return TriangleMesh(vertices, faces, finish, uv=uv)
