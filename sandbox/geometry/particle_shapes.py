"""The built-in solids that particles are drawn as. Each is thinnest along Y."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.geometry import primitives
from sandbox.geometry.mesh import Mesh


class ParticleShape(NamedTuple):
    mesh: Mesh
    shade: Array | float = 1.0  # A factor on the colour, for all or at each vertex, (n,).
    variety: float = 0.0  # The share by which each particle may be shorter along each axis.
    translucency: float = 0.0  # The share of sunlight that shows through from behind.


def _debris() -> ParticleShape:
    """An icosahedron that is knocked out of true."""
    vertices, triangles = primitives.geodesic_sphere(1.0, 0)
    dents = np.sin(np.arange(vertices.size).reshape(-1, 3) ** 2 * 1.7)
    chip = ((vertices + 0.36 * dents) * (1.0, 0.7, 0.85)).clip(-0.55, (1.0, 0.55, 1.0))
    return ParticleShape(Mesh(chip, triangles), 1 + 0.15 * dents[:, 0], variety=0.45)


def _leaf() -> ParticleShape:
    """Along Z. It is folded at its midrib, which is darker, and curls up at both ends."""
    rib = [(0, 0.07, 0.5), (0, 0, 0.02), (0, 0.02, -0.34)]
    edge = np.array([(0.19, 0.07, 0.24), (0.28, 0.08, -0.02), (0.19, 0.06, -0.26)])
    stalk = [(0.012, 0.07, -0.5), (-0.012, 0.07, -0.5)]
    half = np.array([(0, 3, 1), (3, 4, 1), (4, 5, 1), (5, 2, 1)])
    other = np.where(half > 2, half + 3, half)[:, ::-1]
    vertices = np.vstack([rib, edge, edge * (-1, 0.8, 1), stalk])
    shade = np.array([0.9, 0.7, 0.55, *[1.0] * 6, 0.3, 0.3])
    return ParticleShape(Mesh(vertices, np.vstack([half, other, (2, 9, 10)])), shade, 0.25, 0.6)


def _coin() -> ParticleShape:
    return ParticleShape(primitives.cylinder(0.5, 0.08, 16))


SHAPES: dict[str, Callable[[], ParticleShape]] = {"debris": _debris, "leaf": _leaf, "coin": _coin}
