"""A design as arrays. It never changes, and holds nothing of where the nodes are now."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.formfinding.choices import select_edges
from sandbox.formfinding.relaxation.blocks import on_axes
from sandbox.formfinding.relaxation.design import Design, EqualLengths, SetForce, SetLength
from sandbox.formfinding.relaxation.film import FilmMesh
from sandbox.formfinding.shape import incidence, norms
from sandbox.formfinding.warp import Panels
from sandbox.geometry.drawings.net import Faces, Net
from sandbox.geometry.graphs import adjacency
from sandbox.geometry.mesh import pair_keys


class Fabric(NamedTuple):
    """What there is of a net. A live one may have lost some edges, or gained some."""

    edges: Array  # (m, 2)
    q: Array  # (m,): force = q × (length - rest), and 0 in a film's own mesh
    rest: Array
    faces: Faces
    tension: float = 0.0
    pressure: float = 0.0


class Loading(NamedTuple):
    """What may change between rounds."""

    loads: Array  # (n, 3)
    held: Array  # (h,)
    places: Array  # (h, 3): where those are to be

    def is_like(self, other: "Loading") -> bool:
        """To rounding."""
        return np.array_equal(self.held, other.held) and all(
            abs(a - b).max(initial=0) <= 1e-12 * abs(a).max(initial=0)
            for a, b in ((self.loads, other.loads), (self.places, other.places))
        )


class Problem:
    def __init__(self, net: Net, design: Design, fabric: Fabric, anchors: Array) -> None:
        self.design, self.drawn, self.count = design, net.nodes, len(net.nodes)
        self.edges, q, self.rest, self.faces, self.tension, self.pressure = fabric
        self.along = incidence(self.count, self.edges)
        self.drawn_lengths = norms(self.along @ net.nodes)
        self.spacing = float(self.drawn_lengths.mean()) if len(self.edges) else 1.0
        self.size = float(np.ptp(net.nodes[net.degree > 0], axis=0).max())

        goal_of = np.full(len(self.edges), -1)
        for number, goal in enumerate(design.edge_goals):
            chosen = net.edges[select_edges(net, goal.edges)]
            goal_of[np.isin(pair_keys(self.edges), pair_keys(chosen))] = number
        is_fixed = np.isin(self.edges, anchors).all(axis=1)  # No force could change its length.
        self.set_force, self.set_length = np.zeros((2, len(self.edges)))
        self.equal: list[Array] = []  # The edges of each group.
        for number, goal in enumerate(design.edge_goals):
            if not isinstance(goal, SetForce):
                goal_of[is_fixed & (goal_of == number)] = -1
            match goal, np.flatnonzero(goal_of == number):
                case SetForce(force=force), edges:
                    self.set_force[edges] = force
                case SetLength(length=length), edges:
                    self.set_length[edges] = length
                case EqualLengths(), edges if len(edges):
                    self.equal.append(edges)
        self.has_goal = goal_of >= 0
        self.is_measured = self.has_goal & (self.set_force == 0)  # Its length is the goal.
        self.q = np.where((self.set_force > 0) | (self.set_length > 0), 0.0, q)
        members = np.where(self.set_force > 0, self.set_force / self.spacing, q)
        self._usual_q = members.sum() / max(np.count_nonzero(members), 1)

        slide_of = design.slide_of(net)
        slide_of[anchors] = -1
        self.is_sliding = slide_of >= 0
        sliding = [np.flatnonzero(slide_of == number) for number in range(len(design.slides))]
        self.guides = [
            (nodes, slide.guide(net, nodes))
            for nodes, slide in zip(sliding, design.slides, strict=True)
            if len(nodes)
        ]

        is_held = self.is_sliding | np.isin(np.arange(self.count), anchors)
        self.film = self._film(is_held) if design.film and len(self.faces) else None
        self.bubbles = self.film.bubbles(is_held) if self.film else []

    def _film(self, is_held: Array) -> FilmMesh:
        """And which of its nodes nothing but the mesh can place, in a plane or along a line."""
        is_stiff = (self.q > 0) | self.is_measured
        is_crease = is_stiff | self.has_goal | is_held[self.edges].all(axis=1)
        film = FilmMesh(self.drawn, self.faces, self.design.up, self.edges[is_crease])
        is_seam = (self.set_force > 0) | np.isin(pair_keys(self.edges), film.seam_keys)
        stiff, seams = (
            np.bincount(self.edges[each].ravel(), minlength=self.count)
            for each in (is_stiff, is_seam)
        )
        is_slack = film.is_in & (stiff == 0)
        self.in_sheet = np.flatnonzero(is_slack & (seams == 0))
        self.in_seam = np.flatnonzero(is_slack & (seams == 2))
        links = adjacency(self.count, self.edges[is_seam])
        self.beside = (links + links.T).tocsr()[self.in_seam].indices.reshape(-1, 2)
        return film

    @cached_property
    def spacing_springs(self) -> Any:
        """Sparse, (n, n). It takes nodes to how far each is from its place among its neighbours."""
        from scipy.sparse import csr_array, diags_array, eye_array

        assert self.film
        arms = self.drawn[self.beside] - self.drawn[self.in_seam, None]
        reach = norms(arms.reshape(-1, 3)).reshape(-1, 2)
        shares = (reach[:, ::-1] / reach.sum(axis=1, keepdims=True)).ravel()
        ends = self.in_seam.repeat(2), self.beside.ravel()
        in_sheet = diags_array(np.bincount(self.in_sheet, minlength=self.count).astype(float))
        means = in_sheet @ self.film.weights + csr_array((shares, ends), (self.count,) * 2)
        return (eye_array(self.count) - means).tocsr()

    @cached_property
    def spacing_on_axes(self) -> Any:
        return on_axes(self.spacing_springs)

    @cached_property
    def viscosity(self) -> Any:
        """Sparse, (3n, 3n). It resists strain far more than motion, so a fine mesh is no slower."""
        from scipy.sparse import eye_array

        return on_axes(self.along.T @ self.along + eye_array(self.count) / self.count)

    @cached_property
    def panels(self) -> Panels:
        return Panels(self.faces)

    def usual_stiffness(self, loads: Array) -> float:
        """About a force in it over an edge's length. Penalties and damping go by this."""
        loaded = norms(loads).sum() / self.count**0.5 / self.spacing
        return float(max(self.tension or self._usual_q, loaded)) or 1.0
