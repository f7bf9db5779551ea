"""Faint copies of render items, which outlive the state that they were made from."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sandbox.appearance.drawing import Ball
from sandbox.appearance.items import Geometry, Instances, Lines, Points, RenderItem, Rods, Surface
from sandbox.appearance.look import Look
from sandbox.compute.arrays import Array
from sandbox.geometry.mesh import Mesh
from sandbox.maths import colors, quaternions

MOST_PARTS = 2000  # Balls in one ghost, and likewise lines.
BALL = np.dtype([("position", "f4", 3), ("size", "f4"), ("color", "f4")])  # As a pool has them.
LINE = np.dtype([("ends", "f4", (2, 3)), ("color", "f4", 3)])
_LOOK = Look(draw=Ball(shine=0.2), opacity=0.5)
_SHARP = np.cos(np.radians(20))
_LINE_SHARE = 0.8  # Of the opacity, as lines cross each other.


class Ghost(NamedTuple):
    """What is round is a ball, and all else is outlines."""

    balls: Array  # Of `BALL`.
    lines: Array  # Of `LINE`.
    centres: Array  # (n, 3), m: of its balls and its rigid pieces

    @property
    def nbytes(self) -> int:
        return sum(part.nbytes for part in self)


def ghost_of(items: Sequence[RenderItem]) -> Ghost:
    """Of one actor."""
    parts = [np.zeros(0, BALL), np.zeros(0, LINE), *_parts_of(items)]
    balls, lines = (
        np.concatenate([each for each in parts if each.dtype == kind]) for kind in (BALL, LINE)
    )
    balls, lines = (each[_few(len(each))].copy() for each in (balls, lines))
    pieces = (i.position[_few(len(i.position))] for i in items if isinstance(i, Instances))
    return Ghost(balls, lines, np.concatenate([balls["position"], *pieces]))


def items_of(ghosts: Sequence[Ghost], opacities: Sequence[float]) -> list[RenderItem]:
    """At most two, however many ghosts there are."""
    items: list[RenderItem] = []
    if len(balls := np.concatenate([ghost.balls for ghost in ghosts])):
        points = Points.at(balls["position"], _LOOK)
        points.buffers["size"][0], points.buffers["color"][0] = balls["size"], balls["color"]
        points.buffers["opacity"][0] = np.repeat(opacities, [len(each.balls) for each in ghosts])
        items.append(points)
    if len(lines := np.concatenate([ghost.lines for ghost in ghosts])):
        opacity = np.repeat(opacities, [len(each.lines) for each in ghosts])
        items.append(Lines(lines["ends"], lines["color"], opacity * _LINE_SHARE))
    return items


def _parts_of(items: Sequence[RenderItem]) -> Iterator[Array]:
    for item in items:
        match item:
            case Points(is_extra=False):
                yield _particles(item)
            case Rods(shape="ball"):
                yield _balls(item.ends[:, 0], 2 * item.radius, item.color)
            case Rods():
                yield _lines(item.ends, item.color)
            case Instances():
                yield _outlined(item)
            case Geometry() if any(isinstance(each, Surface) for each in items):
                color = np.atleast_2d(item.color).mean(axis=0)
                yield _lines(item.position[_rim_or_edges(item)], color)


def _particles(item: Points) -> Array:
    """The same ones each time, chosen by id."""
    pool = item.buffers
    chosen = np.flatnonzero(pool["id"][0] % (1 << (pool.count // MOST_PARTS).bit_length()) == 0)
    balls = np.zeros(len(chosen), BALL)
    balls["position"] = pool["position"][:, chosen].T
    balls["size"], balls["color"] = pool["size"][0, chosen], pool["color"][0, chosen]
    return balls


def _outlined(item: Instances) -> Array:
    vertices, _, triangles = item.mesh
    tints = np.broadcast_to(item.color, item.position.shape)
    # A cube's corners are on a sphere too, but the centres of its faces are not.
    radii = np.linalg.norm(np.r_[vertices, vertices[triangles].mean(axis=1)], axis=1)
    if radii.min() > 0.95 * radii.max():
        return _balls(item.position, 2 * radii.max(), tints)
    mesh = Mesh(vertices, triangles).welded()  # Flat shading repeats its vertices.
    edges = _creases(mesh)
    edges = edges[_few(len(edges))]
    chosen = _few(len(item.position), MOST_PARTS // max(len(edges), 1))
    ends = quaternions.rotated(item.orientation[chosen, None, None], mesh.vertices[edges])
    ends += item.position[chosen, None, None]
    return _lines(ends.reshape(-1, 2, 3), tints[chosen].repeat(len(edges), axis=0))


def _creases(mesh: Mesh) -> Array:
    """(k, 2): its sharp edges, or all of them if it is smooth."""
    edges, edge_of = mesh.edges()
    areas, corners = mesh.area_vectors(), mesh.wing_corners()
    a, b = areas[corners.T // 3]
    is_sharp = (a * b).sum(axis=1) < _SHARP * np.sqrt((a * a).sum(axis=1) * (b * b).sum(axis=1))
    return edges[edge_of.ravel()[corners[is_sharp, 0]]] if is_sharp.any() else edges


def _rim_or_edges(item: Geometry) -> Array:
    """(k, 2): the rim of a sheet, or the edges of what is closed."""
    edges, edge_of = Mesh(item.position, item.faces).edges()
    is_on_rim = np.bincount(edge_of.ravel(), minlength=len(edges)) == 1
    chosen: Array = edges[is_on_rim] if is_on_rim.any() else edges
    return chosen[_few(len(chosen))]


def _balls(position: Array, size: float, color: ArrayLike) -> Array:
    chosen = _few(len(position))
    balls = np.zeros(len(position[chosen]), BALL)
    balls["position"], balls["size"] = position[chosen], size
    linear = np.broadcast_to(color, position.shape)[chosen]
    balls["color"] = colors.to_bytes(linear) @ np.array([1 << 16, 1 << 8, 1])
    return balls


def _lines(ends: Array, color: ArrayLike) -> Array:
    lines = np.zeros(len(ends), LINE)
    lines["ends"], lines["color"] = ends, color
    return lines


def _few(count: int, most: int = MOST_PARTS) -> slice:
    return slice(None, None, max(-(-count // most), 1))
