"""Where a stroke of the brush puts things. The ghost and the building share this."""

import math
from typing import NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.maths import rotations
from sandbox.maths.vec import Vec
from sandbox.scene.material import Material

_SPANS = (0.25, 4.0)  # The least and the most that a span is stretched by.
_TALLEST, _WIDEST = 12, 10  # Pieces in a stack.


class Stroke(NamedTuple):
    points: tuple[Vec, ...]  # m: the pointer's way, from the press on
    facing: float = 0.0  # ° about Y: the way to the viewer, from +Z


class Layout(NamedTuple):
    position: Array  # (3,), m: of the material's origin
    heading: float  # ° about Y
    stretch: float = 1.0  # Along its X.
    pieces: Array | None = None  # (n, 4): each one's offset, m, and heading, before those above


def layout_of(material: Material, stroke: Stroke, scale: float) -> Layout:
    """`scale` is a factor on the material's lengths."""
    points, size = np.array(stroke.points, float), material.size * scale
    start, way = points[0], points[-1] - points[0]
    if material.use == "stack":
        pieces = _stack(way @ turn_of(stroke.facing), size)
        return Layout(start, stroke.facing, pieces=pieces[: material.most])
    if material.use == "row" and len(pieces := _row(points - start, size)) > 1:
        return Layout(start, 0.0, pieces=pieces[: material.most])
    length = math.hypot(way[0], way[2])
    if length < _SPANS[0] * size:
        return Layout(start, stroke.facing)
    if material.use != "span":
        return Layout(start, float(_heading(way)))
    stretch = min(length / size, _SPANS[1])
    return Layout(
        start + way * (1, 0, 1) * stretch * size / length / 2, float(_heading(way)), stretch
    )


def turn_of(heading: float) -> Array:
    return rotations.from_angles((0.0, heading, 0.0))


def _heading(ways: Array) -> Array:
    """The turn about Y, in degrees, that takes +X along each."""
    headings: Array = np.degrees(np.arctan2(-ways[..., 2], ways[..., 0]))
    return headings


def _stack(way: Array, pitch: float) -> Array:
    """A wall that faces +Z, from the bottom up."""
    columns = min(round(abs(way[0]) / pitch) + 1, _WIDEST)
    levels = min(max(round(way[1] / pitch + 0.25), 1), _TALLEST)
    level, column = np.divmod(np.arange(levels * columns), columns)
    pieces = np.zeros((len(level), 4))
    pieces[:, 0], pieces[:, 1] = column * math.copysign(1.02 * pitch, way[0]), level * pitch
    return pieces


def _row(points: Array, pitch: float) -> Array:
    """Evenly along a path, each facing the next."""
    travelled = np.append(0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())
    stops = np.arange(min(travelled[-1] // pitch, 10_000) + 1) * pitch
    places = np.column_stack([np.interp(stops, travelled, axis) for axis in points.T])
    ways = np.gradient(places, axis=0) if len(places) > 1 else places
    return np.column_stack([places, _heading(ways)])
