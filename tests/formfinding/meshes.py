"""Nets for films and guides, each with quads, triangles, or triangles that are irregular."""

import numpy as np
from scipy.spatial import ConvexHull, Delaunay

from sandbox.geometry.drawings.sketch import Sketch
from sandbox.geometry.drawings.welding import welded
from tests.drawings import grid, quads


def net_of(nodes, faces=(), lines=()):
    sketch = Sketch()
    sketch.add_points(nodes)
    for face in faces:
        sketch.add_face(map(int, face), "")
    for line in lines:
        sketch.add_polyline(list(map(int, line)), "")
    return welded.__wrapped__(sketch, 1e-9)


def _faces(index, style):
    """Irregular ones have random diagonals, and are wound either way."""
    whole, random = quads(index), np.random.default_rng(1)
    if style == "quads":
        return whole
    if style == "irregular":
        whole = np.where(random.random((len(whole), 1)) < 0.5, whole, whole[:, [1, 0, 3, 2]])
    return whole[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def _jitter(shape, style):
    return np.random.default_rng(0).uniform(-0.24, 0.24, shape) * (style == "irregular")


def tube(around, rings, apart=1.0, style="quads"):
    """A cylinder of radius 1 about Z."""
    turn, height = np.meshgrid(np.arange(around, dtype=float), np.arange(rings, dtype=float))
    turn += _jitter(turn.shape, style)
    height[1:-1] += _jitter(height.shape, style)[:1:-1]
    turn *= 2 * np.pi / around
    nodes = np.stack([np.cos(turn), np.sin(turn), (height / (rings - 1) - 0.5) * apart], axis=-1)
    index = np.arange(turn.size).reshape(turn.shape)
    return net_of(nodes.reshape(-1, 3), _faces(np.c_[index, index[:, 0]], style))


def square(side, style="quads"):
    """From -1 to 1 in plan."""
    nodes, index = grid(side)
    nodes[:, :2] += _jitter((len(nodes), 2), style) * (abs(nodes[:, :2]) < 1) * 2 / (side - 1)
    return net_of(nodes, _faces(index, style))


def disc(rings):
    """Of radius 1, in plan."""
    circles = (np.exp(2j * np.pi * np.arange(6 * k) / (6 * k)) * k for k in range(1, rings + 1))
    points = np.concatenate([[0], *circles]) / rings
    nodes = np.c_[points.real, points.imag, 0 * points.real]
    return net_of(nodes, Delaunay(nodes[:, :2]).simplices)


def ball(count):
    """The nodes and triangles of a sphere of radius 1."""
    z, turn = 1 - (2 * np.arange(count) + 1) / count, np.arange(count) * np.pi * (3 - 5**0.5)
    nodes = np.c_[np.sqrt(1 - z * z) * np.cos(turn), np.sqrt(1 - z * z) * np.sin(turn), z]
    return nodes, ConvexHull(nodes).simplices
