"""A figure's table of places, and which of them belongs to an id.

The places are in Z-order, and ids step along them by the golden ratio. So any run of ids covers
the figure evenly, and a word can be read from a few hundred particles. No seed takes part: an id
has the same place, and so the same colour, in an emitter's shape and in a force.
"""

from typing import Any, NamedTuple

import numpy as np

from sandbox.compute.arrays import Array, Table32
from sandbox.compute.jit import inline
from sandbox.geometry.mesh import Mesh
from sandbox.maths.vec import Vec

COLOR = 3  # The row after x, y and z: sRGB as 0xRRGGBB.
_FEWEST = 2**16  # places
_ORDER_BITS = 16  # Of each coordinate.
# Steps in turns of 2**32: the golden ratio's, and those of its analogue in three dimensions.
_ALONG, _X, _Y, _Z = 0x9E3779B9, 0xD1B54A33, 0xABC98389, 0x8CB92BA7


class Figure(NamedTuple):
    """Lengths are in cells. A place stands for the cube of one cell around it."""

    places: Array  # (4, n) float32, all equally likely
    extent: Array  # (3,): the sides of a box around it, centred on the origin


def of_pixels(density: Array, colors: Array) -> Figure:
    """In XY, from two (rows, columns) arrays with the top row first. Some density is positive."""
    height, width = density.shape
    rows, columns = np.nonzero(density)
    order = _z_order(np.array([columns, rows]))
    rows, columns = rows[order], columns[order]
    # A whole number for each, so that pixels of equal density are exactly equally likely.
    picked = _in_proportion(density[rows, columns], len(rows) * -(-_FEWEST // len(rows)))
    rows, columns = rows[picked], columns[picked]
    x, y = columns - (width - 1) / 2, (height - 1) / 2 - rows
    places = np.array([x, y, 0 * x, colors[rows, columns]], np.float32)
    return Figure(places, np.array([width, height, 1.0]))


def of_surface(mesh: Mesh) -> tuple[Figure, float]:
    """Evenly by area, which must be positive. Also the side of a cell, in the mesh's units."""
    areas, count = np.linalg.norm(mesh.area_vectors(), axis=1), 4 * _FEWEST
    a, b, c = mesh.vertices[mesh.triangles[_in_proportion(areas, count)].T]
    u, v = np.arange(count)[:, None] * np.array([_X, _Y])[:, None, None] / 2**32 % 1
    points = (a + np.sqrt(u) * (b - a + v * (c - b))).T
    low, span = points.min(axis=1, keepdims=True), np.ptp(points, axis=1).max()
    points = points[:, _z_order(((points - low) / span * (2**_ORDER_BITS - 1)).astype(int))]
    cell = float(np.sqrt(areas.sum() / count))
    places = np.array([*points / cell, np.zeros(count)], np.float32)
    return Figure(places, 2 * abs(mesh.vertices).max(axis=0) / cell), cell


def _in_proportion(weights: Array, count: int) -> Array:
    """`count` ascending indices, each as often as its weight deserves."""
    ends = weights.cumsum(dtype=float)
    picked: Array = np.searchsorted(ends, (np.arange(count) + 0.5) * (ends[-1] / count))
    return picked


def _z_order(cells: Array) -> Array:
    """The order of whole coordinates, (dimensions, n), along a Morton curve."""
    code = np.zeros(cells.shape[1], np.int64)
    for bit in reversed(range(int(cells.max()).bit_length())):
        for coordinate in cells:
            code = code << 1 | coordinate >> bit & 1
    return code.argsort(kind="stable")


@inline
def place_of(places: Table32, number: int, real: Any) -> Vec:
    """In cells, for the particle whose id is `number`."""
    i = _column_of(places, number)
    return Vec(
        real(places[0, i]) + _within_cell(number, _X, real),
        real(places[1, i]) + _within_cell(number, _Y, real),
        real(places[2, i]) + _within_cell(number, _Z, real),
    )


@inline
def color_of(places: Table32, number: int) -> int:
    return int(places[COLOR, _column_of(places, number)])


@inline
def _column_of(places: Table32, number: int) -> int:
    return int(_turned(number, _ALONG) * np.uint64(places.shape[1]) >> np.uint64(32))


@inline
def _within_cell(number: int, step: int, real: Any) -> float:
    offset: float = real(int(_turned(number, step) >> np.uint64(8))) * real(2.0**-24) - real(0.5)
    return offset


@inline
def _turned(number: int, step: int) -> np.uint64:
    """The fraction of a turn after so many steps, in 32 bits."""
    low = np.uint64(0xFFFFFFFF)
    return (np.uint64(number) & low) * (np.uint64(step) & low) & low
