"""What can be asked of a net besides balance. Places and lengths are those of its drawing."""

import math
import numbers
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from pydantic import model_validator

from sandbox.compute.arrays import Array
from sandbox.errors import InvalidValueError, SandboxError
from sandbox.formfinding.choices import (
    EDGE_CHOICES,
    Choices,
    DrawingFile,
    blaming,
    select_edges,
)
from sandbox.formfinding.relaxation.film import refuse_flat_faces
from sandbox.formfinding.relaxation.guides import FacetedGuide, FlatGuide, Guide
from sandbox.formfinding.units import conversion
from sandbox.geometry.drawings.net import Net, sides_of
from sandbox.geometry.drawings.welding import welded
from sandbox.geometry.mesh import pair_keys
from sandbox.schema.declarations import POSITIVE, Kind, Kinds, declare, param
from sandbox.schema.values import Direction, Number, Text, Vector, Vectors

MOST_NODES, MOST_GOALS = 100_000, 100  # The second is of slides, and of goals for edges.
_THROUGH = "A point of it; absent means where each node is drawn"


@declare
class Film:
    """Its faces are a soap film, which pulls alike everywhere and in every direction."""

    tension: Number = param(
        100.0, "Across any cut", unit="N/m", limits=POSITIVE, slider=(1, 1e4), logarithmic=True
    )
    pressure: Number = param(
        0.0, "Upward, or outward if it has no top", unit="Pa", slider=(-500, 500)
    )


@declare
class Slide(Kind, ABC):
    nodes: Choices | None = param(None, "Chosen as anchors are; absent means all")

    @abstractmethod
    def guide(self, net: Net, nodes: Array) -> Guide:
        """For those nodes of `net`."""

    def check(self, net: Net) -> None:
        """Raises `SandboxError` if it can have no guide."""

    @property
    def source(self) -> Path | None:
        """The file that its guide is read from."""
        file = getattr(self, "file", None)
        return file.path if file else None


@declare
class LineSlide(Slide):
    """Nodes slide along a straight line."""

    type = "line"
    direction: Direction = param((1.0, 0.0, 0.0), "In the drawing's axes", slider=(-1, 1))
    point: Vector | None = param(None, _THROUGH, slider=(-20, 20))

    def guide(self, net: Net, nodes: Array) -> Guide:
        return FlatGuide(_through(self.point, net.nodes[nodes]), _onto(self.direction))


@declare
class PlaneSlide(Slide):
    """Nodes slide in a plane."""

    type = "plane"
    normal: Direction = param((0.0, 0.0, 1.0), "In the drawing's axes", slider=(-1, 1))
    point: Vector | None = param(None, _THROUGH, slider=(-20, 20))

    def guide(self, net: Net, nodes: Array) -> Guide:
        return FlatGuide(_through(self.point, net.nodes[nodes]), np.eye(3) - _onto(self.normal))


@declare
class CurveSlide(Slide):
    """Nodes slide along a polyline: `points`, a `file`, or else the net's boundary as drawn."""

    type = "curve"
    points: Vectors | None = param(None, "In the drawing's axes and units")
    file: DrawingFile | None = param(None, "Its lines, or the boundary of its faces")

    @model_validator(mode="after")
    def _is_one_curve(self) -> Self:
        if self.points and self.file:
            raise InvalidValueError(("points",), "a curve has points or a file, and not both")
        if self.points and len(set(self.points)) < 2:
            raise InvalidValueError(("points",), "a curve needs two points that differ")
        return self

    def guide(self, net: Net, nodes: Array) -> Guide:
        return FacetedGuide(*self._segments(net))

    def check(self, net: Net) -> None:
        if not len(self._segments(net)[1]):
            raise SandboxError("its faces are closed, so they have no boundary to slide along")

    def _segments(self, net: Net) -> tuple[Array, Array]:
        if self.points:
            points, path = np.unique(self.points, axis=0, return_inverse=True)
            segments = np.c_[path.ravel()[:-1], path.ravel()[1:]]
            return points, segments[segments[:, 0] != segments[:, 1]]
        drawn = _net_of(self.file, net) if self.file else net
        is_all = bool(self.file) and not drawn.faces
        return drawn.nodes, drawn.edges if is_all else drawn.edges[drawn.on_boundary]


@declare
class MeshSlide(Slide):
    """Nodes slide over a surface."""

    type = "mesh"
    file: DrawingFile | None = param(None, "Its faces; absent means the net's own, as drawn")

    def guide(self, net: Net, nodes: Array) -> Guide:
        drawn = _net_of(self.file, net) if self.file else net
        return FacetedGuide(drawn.nodes, drawn.triangles[0])

    def check(self, net: Net) -> None:
        if not (_net_of(self.file, net) if self.file else net).faces:
            name = self.file.path.name if self.file else "this drawing"
            raise SandboxError(f"{name} has no faces to slide over")


@declare
class EdgeGoal(Kind):
    edges: Text = param("all", f"One of {EDGE_CHOICES}")


@declare
class EqualLengths(EdgeGoal):
    """The edges take one length, whichever suits their forces."""

    type = "equal"


@declare
class SetLength(EdgeGoal):
    """Each edge has this length, and whatever force that takes."""

    type = "length"
    length: Number = param(
        1.0, "In the drawing's units", limits=POSITIVE, slider=(0.01, 100), logarithmic=True
    )


@declare
class SetForce(EdgeGoal):
    """Each edge has this force at any length, as a cable over a pulley has."""

    type = "force"
    force: Number = param(
        1000.0, "Of tension", unit="N", limits=POSITIVE, slider=(1, 1e5), logarithmic=True
    )


SLIDES = Kinds(LineSlide, PlaneSlide, CurveSlide, MeshSlide)
EDGE_GOALS = Kinds(EqualLengths, SetLength, SetForce)


class Design(NamedTuple):
    """Of the slides and the goals, the last that names a node or an edge has it."""

    select: Callable[[Choices], Array]  # From choices to nodes.
    up: int  # The vertical axis.
    film: Film | None = None
    slides: tuple[Slide, ...] = ()
    edge_goals: tuple[EdgeGoal, ...] = ()
    flat: float | None = None  # The most warp in a face.
    fairness: float = 0.0

    @property
    def is_empty(self) -> bool:
        return not (self.film or self.slides or self.edge_goals) and self.flat is None

    def check(self, net: Net) -> None:
        """Raises `InvalidValueError`, with the key that does not suit `net`."""
        asked = {"film": self.film, "slides": self.slides, "edge_goals": self.edge_goals}
        for key, value in (asked | {"planarize": self.flat is not None}).items():
            if value and len(net.nodes) > MOST_NODES:
                size = f"the drawing has {len(net.nodes):,} nodes"
                raise InvalidValueError((key,), f"{size}, and the limit is {MOST_NODES:,}")
            if isinstance(value, tuple) and len(value) > MOST_GOALS:
                many = f"there are {len(value)}, and the limit is {MOST_GOALS}"
                raise InvalidValueError((key,), many)
            if value and key in ("film", "planarize") and not net.faces:
                raise InvalidValueError((key,), "this drawing has no faces")
        for key, amount in (("planarize", self.flat), ("fairness", self.fairness)):
            is_fit = isinstance(amount, numbers.Real) and 0 <= amount < math.inf
            if self.flat is not None and not is_fit:
                raise InvalidValueError((key,), f"expected a number from 0 up, got {amount!r}")
        if self.film and self.flat is not None:
            message = "a film's tension settles its shape, so its faces cannot be made flat too"
            raise InvalidValueError(("planarize",), message)
        if self.film:
            with blaming("film"):
                refuse_flat_faces(net.nodes, net.faces)
        for number, slide in enumerate(self.slides):
            with blaming("slides", number):
                slide.check(net)
            with blaming("slides", number, "nodes"):
                self.select(slide.nodes or ())
        for number, goal in enumerate(self.edge_goals):
            with blaming("edge_goals", number, "edges"):
                select_edges(net, goal.edges)

    def slide_of(self, net: Net) -> Array:
        """(n,): the number of each node's slide, or -1."""
        slide_of = np.full(len(net.nodes), -1)
        for number, slide in enumerate(self.slides):
            slide_of[net.degree > 0 if slide.nodes is None else self.select(slide.nodes)] = number
        return slide_of

    def members(self, net: Net, anchors: Array) -> Array:
        """(m,), bool: the edges that have the net's own q.

        In a film, those are the lines that are in no face, and the cables along its free edges.
        """
        if not self.film:
            return np.ones(len(net.edges), bool)
        is_supported = self.slide_of(net) >= 0
        is_supported[anchors] = True
        is_bare = ~np.isin(pair_keys(net.edges), pair_keys(sides_of(net.faces)))
        members: Array = is_bare | (net.on_boundary & ~is_supported[net.edges].all(axis=1))
        return members


def _through(point: Vector | None, drawn: Array) -> Array:
    return drawn if point is None else np.broadcast_to(point, drawn.shape)


def _onto(direction: Vector) -> Array:
    projector: Array = np.outer(direction, direction) / np.dot(direction, direction)
    return projector


def _net_of(file: DrawingFile, sliding: Net) -> Net:
    """In the units of the net that slides on it.

    It is welded as finely as its size suggests, as `weld` was not chosen for it.
    """
    extent = np.ptp(np.array(file.content.coordinates).reshape(-1, 3), axis=0).max()
    try:
        guide = welded(file.content, 1e-6 * float(extent))
    except ValueError as error:
        raise SandboxError(f"{file.path.name}: {error}") from error
    return replace(guide, nodes=guide.nodes * conversion(guide.unit_code, sliding.unit_code))
