"""A soap film: faces whose energy is tension × area - pressure × volume.

That settles where the surface is, but not where on it the nodes are. Left to themselves they would
creep along it until faces vanish. So only the forces across the film are balanced, and along it
each node keeps the place among its neighbours that it was drawn at, by mean value weights (Floater,
2003). A face of more than three corners is a fan about its centre, so no diagonal is favoured.
Drawn triangles are flipped toward Delaunay's, as slivers make a film crinkle.
"""

from typing import Any

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.errors import SandboxError
from sandbox.formfinding.facing import facing_out, patches_of
from sandbox.formfinding.relaxation.blocks import block_matrix, on_axes, outer, summed
from sandbox.formfinding.shape import norms, units
from sandbox.geometry.drawings.net import Faces, sides_of
from sandbox.geometry.flipping import flipped
from sandbox.geometry.mesh import Mesh, edge_keys, pair_keys

_NEXT, _LAST = [1, 2, 0], [2, 0, 1]
_TURNS = np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]])  # ∂(side opposite i) / ∂(corner j)
_VANISHED = 1e-4  # Of the usual share of its drawn area that a triangle has.


class FilmMesh:
    def __init__(self, drawn: Array, faces: Faces, up: int, creases: Array) -> None:
        """`creases` is (c, 2): the edges that a cable or a support may fold it along."""
        self._count = len(drawn)
        self.to_points, triangles, _ = _fans(len(drawn), faces)
        self._spread = on_axes(self.to_points)
        points = self.to_points @ (drawn - drawn[0])
        keys, uses = np.unique(pair_keys(sides_of(faces)), return_counts=True)
        self.seam_keys = keys[uses != 2]  # Its boundary, and where three or more sheets meet.
        self.crease_keys = np.r_[self.seam_keys, pair_keys(creases)]
        of_fans = edge_keys(triangles[triangles.max(axis=1) >= len(drawn)]).ravel()
        mesh = flipped(facing_out(Mesh(points, triangles), up), np.r_[self.crease_keys, of_fans])
        self.triangles, self._patch = mesh.triangles, patches_of(mesh)
        self._drawn_areas = norms(self.area_vectors(drawn))
        self.weights = _mean_values(points, self.triangles)[: len(drawn)] @ self.to_points
        self.is_in = np.bincount(sides_of(faces).ravel(), minlength=len(drawn)) > 0

    def area_vectors(self, nodes: Array) -> Array:
        return Mesh(self.to_points @ (nodes - nodes[0]), self.triangles).area_vectors()

    def normals(self, nodes: Array) -> Array:
        """(n, 3), of unit length."""
        return units(self._at_nodes(self.area_vectors(nodes)[:, None].repeat(3, axis=1)))

    def forces(self, nodes: Array, tension: float, pressure: float) -> Array:
        """(n, 3)."""
        sides, areas = self._sides(nodes), self.area_vectors(nodes)[:, None]
        pulls = np.cross(sides, units(areas[:, 0])[:, None]) * (tension / 2)
        return self._at_nodes(pulls + areas * (pressure / 3))

    def stiffness(self, nodes: Array, tension: float, pressure: float) -> Any:
        """Sparse, (3n, 3n): how fast the forces fall as the nodes move."""
        sides, areas = self._sides(nodes), self.area_vectors(nodes)
        normal = units(areas)
        sizes = np.maximum(norms(areas), _VANISHED**3 * self._drawn_areas)
        cotangents = sides @ sides.swapaxes(1, 2) / (4 * sizes)[:, None, None]
        blocks = (tension * cotangents)[..., None, None] * outer(normal, normal)[:, None, None]
        blocks += (tension / 2 * _TURNS)[..., None, None] * _crossing(normal)[:, None, None]
        blocks -= _crossing(sides * (pressure / 6))[:, None]
        rows, columns = self.triangles.repeat(3, axis=1), np.tile(self.triangles, 3)
        of_points = block_matrix(len(self._patch), rows, columns, blocks)
        return self._spread.T @ of_points @ self._spread

    def bend(self, nodes: Array) -> float:
        """The largest angle between two triangles, in degrees, but for those at a crease."""
        wings = Mesh(self.to_points @ nodes, self.triangles).wing_corners()
        wings = wings[~np.isin(edge_keys(self.triangles).ravel()[wings[:, 0]], self.crease_keys)]
        a, b = units(self.area_vectors(nodes))[wings.T // 3]
        return float(np.degrees(np.arccos((a * b).sum(axis=1).min(initial=1).clip(-1))))

    def has_vanished(self, nodes: Array) -> bool:
        """Whether some triangle has, as when a neck closes or two cables meet."""
        shares = norms(self.area_vectors(nodes)) / self._drawn_areas
        return bool(shares.min() < _VANISHED * max(np.median(shares), _VANISHED))

    def bubbles(self, is_held: Array) -> list[Array]:
        """The nodes of each closed part that has at most one of those that are held, (n,)."""
        patch = self._patch[: self._count]
        is_closed = np.bincount(patch, is_held) <= 1
        is_closed[patch[~self.is_in]] = False
        sides = self.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
        is_closed[self._patch[sides[np.isin(pair_keys(sides), self.seam_keys), 0]]] = False
        return [np.flatnonzero(patch == each) for each in np.flatnonzero(is_closed)]

    def curvature(self, nodes: Array, bubble: Array) -> float:
        """2 area / 3 volume, which is pressure / tension where it is in balance."""
        own = self._patch[self.triangles[:, 0]] == self._patch[bubble[0]]
        areas = self.area_vectors(nodes)[own]
        corners = (self.to_points @ (nodes - nodes[bubble[0]]))[self.triangles[own, 0]]
        return float(2 * norms(areas).sum() / max((areas * corners).sum(), 1e-300))

    def _sides(self, nodes: Array) -> Array:
        """(t, 3, 3): opposite each corner."""
        corners = (self.to_points @ (nodes - nodes[0]))[self.triangles]
        sides: Array = corners[:, _LAST] - corners[:, _NEXT]
        return sides

    def _at_nodes(self, at_corners: Array) -> Array:
        sums: Array = self.to_points.T @ summed(len(self._patch), self.triangles, at_corners)
        return sums


def refuse_flat_faces(drawn: Array, faces: Faces) -> None:
    to_points, triangles, face_of = _fans(len(drawn), faces)
    areas = norms(Mesh(to_points @ (drawn - drawn[0]), triangles).area_vectors())
    for face in face_of[areas <= 1e-10 * areas.max()]:
        corners = ", ".join(map(str, faces[face]))
        raise SandboxError(f"the face on the nodes {corners} has no area, or is too hollow")


def _fans(count: int, faces: Faces) -> tuple[Any, Array, Array]:
    """A sparse map from nodes to points, with centres added; triangles of those; their faces."""
    from scipy.sparse import csr_array, eye_array, vstack

    sizes, sides = np.fromiter(map(len, faces), np.int64, len(faces)), sides_of(faces)
    face_of = np.arange(len(faces)).repeat(sizes)
    in_fan = sizes[face_of] > 3
    centre = ((sizes > 3).cumsum() - 1)[face_of[in_fan]]
    shares = 1 / sizes[face_of[in_fan]], (centre, sides[in_fan, 0])
    to_points = vstack([eye_array(count), csr_array(shares, ((sizes > 3).sum(), count))], "csr")
    triangles = np.r_[sides[~in_fan, 0].reshape(-1, 3), np.c_[sides[in_fan], count + centre]]
    return to_points, triangles, np.r_[face_of[~in_fan][::3], face_of[in_fan]]


def _mean_values(points: Array, triangles: Array) -> Any:
    """Sparse, with rows that sum to 1. In a flat mesh, each point is this mean of the rest."""
    from scipy.sparse import csr_array, diags_array

    arms = [points[triangles[:, each]] - points[triangles] for each in (_NEXT, _LAST)]
    a, b = (arm.reshape(-1, 3) for arm in arms)
    half_tangents = norms(np.cross(a, b)) / (norms(a) * norms(b) + (a * b).sum(axis=1)).clip(1e-300)
    rows, columns = np.tile(triangles.ravel(), 2), np.r_[triangles[:, _NEXT], triangles[:, _LAST]]
    shares = np.r_[half_tangents / norms(a), half_tangents / norms(b)]
    weights = csr_array((shares, (rows, columns.ravel())), (len(points),) * 2)
    return (diags_array(1 / weights.sum(axis=1).clip(1e-300)) @ weights).tocsr()


def _crossing(vectors: Array) -> Array:
    """(..., 3, 3): the matrices that take x to vector × x."""
    x, y, z = np.moveaxis(vectors, -1, 0)
    return np.stack([0 * x, -z, y, z, 0 * x, -x, -y, x, 0 * x], -1).reshape(*x.shape, 3, 3)
