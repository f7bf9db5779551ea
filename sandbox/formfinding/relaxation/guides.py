"""What nodes slide on, without friction. Each guide serves the same k nodes in every call."""

from typing import NamedTuple, Protocol

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.formfinding.relaxation.blocks import outer
from sandbox.formfinding.shape import norms, units
from sandbox.geometry.mesh import edge_keys
from sandbox.geometry.nearest import NearestPoints

_SMOOTH = np.cos(np.radians(25))  # Facets this near to their mean stand for a smooth shape.
_CREASE = np.cos(np.radians(50))
_PROBE = 1e-6  # Of the guide's size.
_SQUASH = 1e-4


class Freedom(NamedTuple):
    allowed: Array  # (k, 3, 3): projects onto the ways that each node can move
    stiffness: Array  # (k, 3, 3): what the guide's curvature makes of its reaction


class Guide(Protocol):
    def nearest(self, points: Array) -> Array: ...

    def draped(self, points: Array) -> Array:
        """Where nodes that are drawn at `points` had better start."""

    def freedom(self, points: Array, pulls: Array) -> Freedom:
        """Under the forces `pulls`, (k, 3), which may hold a node against a rim or an end."""


class FlatGuide:
    """Lines or planes through `points`, (k, 3), along what `allowed`, (3, 3), projects onto."""

    def __init__(self, points: Array, allowed: Array) -> None:
        self._points, self._allowed = points, allowed

    def nearest(self, points: Array) -> Array:
        nearest: Array = self._points + (points - self._points) @ self._allowed
        return nearest

    def draped(self, points: Array) -> Array:
        return points

    def freedom(self, points: Array, pulls: Array) -> Freedom:
        shape = len(points), 3, 3
        return Freedom(np.broadcast_to(self._allowed, shape), np.zeros(shape))


class FacetedGuide:
    """Segments, (f, 2), or triangles, (f, 3).

    Nodes lie on the facets, but feel a tangent or a normal, the director, that turns smoothly
    between them. Otherwise they would catch at every edge. They do catch at rims and creases.
    """

    def __init__(self, vertices: Array, facets: Array) -> None:
        self._is_curve = facets.shape[1] == 2
        facets = facets[:, [0, 1, -1]]
        a, b, c = vertices[facets.T]
        own = b - a if self._is_curve else np.cross(b - a, c - a)
        if (has_size := norms(own) > 1e-12 * norms(own).max()).any():
            facets, own = facets[has_size], own[has_size]
        self._vertices, self._facets, own = vertices, facets, units(own)
        self._search = NearestPoints(vertices[facets])
        self._probe = _PROBE * np.ptp(vertices, axis=0).max()

        # The principal axis is a mean that does not mind which way each facet is wound.
        spread, corners = np.zeros((len(vertices), 3, 3)), facets[:, : 3 - self._is_curve]
        np.add.at(spread, corners, outer(own, own)[:, None])
        mean = np.linalg.eigh(spread)[1][facets, :, -1]
        agreement = np.einsum("fci,fi->fc", mean, own)[..., None]
        self._directors = np.where(
            abs(agreement) > _SMOOTH, mean * np.sign(agreement), own[:, None]
        )  # (f, 3, 3), by corner
        sides = vertices[facets[:, 1:]] - vertices[facets[:, :1]]
        turns = self._directors[:, 1:] - self._directors[:, :1]
        self._turning = (np.linalg.pinv(sides) @ turns).swapaxes(1, 2)  # ∂director / ∂place

        self._is_stop = np.zeros(len(vertices), bool)
        self._is_ridge = np.zeros(facets.shape, bool)  # The side opposite each corner.
        if self._is_curve:
            self._is_stop[np.bincount(corners.ravel(), minlength=len(vertices)) != 2] = True
            self._is_stop[facets[abs(agreement[..., 0]) <= _SMOOTH]] = True
        else:
            keys = edge_keys(facets).ravel()
            _, first, side, uses = np.unique(keys, True, True, True)
            bends = abs((own.repeat(3, axis=0) * own[first[side] // 3]).sum(axis=1)) < _CREASE
            self._is_ridge = ((uses != 2) | (np.bincount(side, bends) > 0))[side].reshape(-1, 3)
            self._is_stop[facets[:, [[1, 2], [2, 0], [0, 1]]][self._is_ridge]] = True

    def nearest(self, points: Array) -> Array:
        return self._place(*self._search.find(points))

    def draped(self, points: Array) -> Array:
        """A flat drawing goes straight onto a surface, whose nearest points may be its rim."""
        if self._is_curve or len(points) < 3:
            return points
        centre = points.mean(axis=0)
        _, extents, (*_, normal) = np.linalg.svd(points - centre, full_matrices=False)
        if extents[2] >= 1e-4 * extents[1]:
            return points
        normal = normal * np.sign(normal[abs(normal).argmax()])
        heights = (self._vertices - centre) @ normal
        # Squashed along the normal, the nearest point is the topmost of those in line with it.
        squashed = self._vertices - np.outer(heights - _SQUASH * (heights - heights.max()), normal)
        in_plane = points - np.outer((points - centre) @ normal, normal)
        return self._place(*NearestPoints(squashed[self._facets]).find(in_plane))

    def freedom(self, points: Array, pulls: Array) -> Freedom:
        facet, weights = self._search.find(points)
        director = units(np.einsum("kc,kci->ki", weights, self._directors[facet]))
        allowed, turning = outer(director, director), self._turning[facet]
        if self._is_curve:
            stiffness = -outer(director, np.einsum("ki,kij->kj", pulls, turning))
        else:
            allowed = np.eye(3) - allowed
            stiffness = (director * pulls).sum(axis=1)[:, None, None] * turning

        # A node is caught if a nudge along its pull leaves it on a ridge, or at a stop.
        facet, weights = self._search.find(self._place(facet, weights) + self._probe * units(pulls))
        corners, rows = self._facets[facet], np.arange(len(facet))
        opposite = weights.argmin(axis=1)
        on_ridge = (weights.min(axis=1) == 0) & self._is_ridge[facet, opposite]
        start, end = (self._vertices[corners[rows, opposite - back]] for back in (1, 2))
        allowed[on_ridge] = outer(*[units(end - start)[on_ridge]] * 2)
        at_stop = (weights.max(axis=1) == 1) & self._is_stop[corners[rows, weights.argmax(axis=1)]]
        allowed[at_stop], stiffness[on_ridge | at_stop] = 0, 0
        return Freedom(allowed, stiffness)

    def _place(self, facet: Array, weights: Array) -> Array:
        a, b, c = self._vertices[self._facets[facet].T]
        place: Array = a + weights[:, 1:2] * (b - a) + weights[:, 2:] * (c - a)
        return place
