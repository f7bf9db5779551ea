from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, model_validator

from sandbox.compute.arrays import Array
from sandbox.errors import InvalidValueError
from sandbox.formfinding.anchors import Axis, select
from sandbox.formfinding.choices import Choices, DrawingFile, blaming
from sandbox.formfinding.edge_densities import edge_densities
from sandbox.formfinding.relaxation.design import EDGE_GOALS, SLIDES, Design, EdgeGoal, Film, Slide
from sandbox.geometry.drawings.net import Net
from sandbox.geometry.drawings.welding import welded
from sandbox.geometry.mesh import Mesh
from sandbox.geometry.winding import oriented
from sandbox.maths import rotations
from sandbox.schema.declarations import NOT_NEGATIVE, POSITIVE, REQUIRED, declare, param
from sandbox.schema.objects import MASSES
from sandbox.schema.values import (
    ALL,
    Color,
    Integer,
    Names,
    Number,
    Switch,
    Text,
    Vector,
)
from sandbox.systems.bodies.body import Body, NodeUse, Solver
from sandbox.systems.bodies.drawing import BODY_DRAWINGS, BodyDrawing, Diagram
from sandbox.systems.bodies.structure import Springs, Structure

_ROUND_BYTES = 25_000  # For a node: its share of a round's matrices and factors.
_STANDING = {"y": np.eye(3), "z": rotations.from_angles((-90, 0, 0))}


def _all_as_none(value: Any) -> Any:
    return None if value == ALL else value


def _strength(default: float | None, help: str) -> Any:
    limits, slider = (1e-9, 1e12), (1, 1e5)
    return param(default, help, unit="N/m", limits=limits, slider=slider, logarithmic=True)


@declare
class Shift:
    """An anchor that is away from where it was drawn."""

    node: Integer = param(0, "Its number", limits=NOT_NEGATIVE)
    by: Vector = param((0.0, 0.0, 0.0), "In the drawing's axes and units", slider=(-10, 10))


@declare
class Load:
    """A force on each of some nodes."""

    nodes: Choices | None = param(None, "Chosen as anchors are; absent means all")
    force: Vector = param((0.0, 0.0, 0.0), "In the drawing's axes", unit="N", slider=(-500, 500))


@declare
class LayerStrength:
    """The lines of one layer, such as ridge cables."""

    name: Text | None = param(None, "The layer, or the group of an OBJ")
    q: Number = _strength(1000.0, "In place of the body's")


@declare
class Planarizing:
    """Keeps its faces flat, as near as may be to the form that it finds."""

    tolerance: Number = param(
        0.005, "The most warp in a face", limits=(1e-9, 1), slider=(2e-4, 0.1), logarithmic=True
    )
    fairness: Number = param(
        5.0, "Keeps its lines smooth; 0 keeps nodes nearest", limits=(0, 1e4), slider=(0, 50)
    )
    held: Choices | None = param(None, "Nodes that it may not move; absent means the anchors")
    balanced: Switch = param(False, "Do it by changing each edge's q, so that it stays in balance")


@declare
class Network(Body):
    """A drawing's lines as chains or cables, which find a form in pure tension."""

    type = "network"
    structure_keys = frozenset({"file", "up", "scale", "weld"})
    live_keys = Body.live_keys | {"panels", "full_warp", "reactions", "posts"}
    file: DrawingFile = param(REQUIRED, "Its lines, faces and points")
    up: Axis = param("z", "The drawing's vertical. Exports keep the drawing's axes")
    scale: Number = param(
        1.0,
        "Metres for one of the drawing's units",
        limits=(1e-6, 1e6),
        slider=(0.001, 100),
        logarithmic=True,
        advanced=True,
    )
    weld: Number = param(
        1e-3,
        "Points this near, in its units, are one node",
        limits=NOT_NEGATIVE,
        slider=(1e-6, 1),
        logarithmic=True,
        advanced=True,
    )
    anchors: Choices = param((), "Nodes that are held: by rule, layer, number or place")
    anchor_tolerance: Number = param(
        0.01,
        "How near to its node a place must be, in its units",
        limits=NOT_NEGATIVE,
        slider=(1e-4, 10),
        logarithmic=True,
        advanced=True,
    )
    shifts: tuple[Shift, ...] = param((), "Anchors that were moved", advanced=True)
    q: Number = _strength(100.0, "An edge's force, over its length beyond the rest length")
    edge_q: Number | None = _strength(None, "That of the edge cables; absent means `q`")
    layers: tuple[LayerStrength, ...] = param((), "That of chosen layers", advanced=True)
    rest_length: Number = param(
        0.0, "A factor of the drawn length; 0 is force density", limits=(0, 100), slider=(0, 2)
    )
    total_mass: Number = param(
        100.0, "Of all of it", unit="kg", limits=MASSES, slider=(1, 1e4), logarithmic=True
    )
    loads: tuple[Load, ...] = param((), "Besides its weight and the scene's other forces")
    damping: Number = param(
        3.0, "Of each node's own velocity", unit="1/s", limits=NOT_NEGATIVE, slider=(0, 20)
    )
    vault: Switch = param(False, "Turn it over, to stand in compression under the same loads")
    planarize: Planarizing | None = param(None, "Keep its faces flat")
    film: Film | None = param(None, "Make its faces a soap film")
    slides: tuple[Annotated[Slide, SLIDES], ...] = param((), "Nodes that slide on something")
    edge_goals: tuple[Annotated[EdgeGoal, EDGE_GOALS], ...] = param(
        (), "Lengths and forces that edges are to have"
    )
    panels: Literal["plain", "warp", "soap", "none"] = param(
        "plain", "How faces show among its springs"
    )
    full_warp: Number = param(
        0.02,
        "What has the full colour",
        limits=POSITIVE,
        slider=(0.001, 0.2),
        logarithmic=True,
        advanced=True,
    )
    reactions: Switch = param(True, "Draw an arrow for the force of each anchor")
    posts: Switch = param(False, "Draw a post from each anchor down to the ground")
    color: Color = param("#e9e2d4", "Of its panels and nodes")
    draw: Annotated[BodyDrawing, BODY_DRAWINGS] = param(Diagram(), "The way to draw it")
    # XPBD comes to rest a little short of the balance of forces, which is the whole point here.
    solver: Literal["semi-implicit", "verlet", "rk4", "adaptive"] | None = param(
        None, "Absent means semi-implicit", advanced=True
    )
    touches: Annotated[Names | None, BeforeValidator(_all_as_none)] = param(
        (),
        f'The emitters and other bodies that it collides with, or "{ALL}"',
        advanced=True,
        refers_to=("emitters", "bodies"),
    )
    air_drag: Number = param(
        0.0, "Its faces' drag coefficient", limits=(0, 1e4), slider=(0, 3), advanced=True
    )
    air_lift: Number = param(
        0.0, "Its faces' lift coefficient", limits=(0, 1e4), slider=(0, 3), advanced=True
    )

    @property
    def net(self) -> Net:
        return welded(self.file.content, self.weld)

    @property
    def node_count(self) -> int:
        return len(self.net.nodes)

    @property
    def chosen_solver(self) -> Solver:
        return self.solver or "semi-implicit"

    @property
    def is_turned_over(self) -> bool:
        return self.vault

    @property
    def axes(self) -> Array:
        """The (3, 3) turn from the drawing's axes to the world's."""
        turn: Array = rotations.from_angles(self.rotation) @ _STANDING[self.up]
        return turn

    def to_drawing(self, places: Array) -> Array:
        """From the world, (..., 3)."""
        drawn: Array = (places - self.position) @ self.axes / self.scale
        return drawn

    def from_drawing(self, places: Array) -> Array:
        placed: Array = places @ self.axes.T * self.scale + self.position
        return placed

    @property
    def design(self) -> Design:
        flat = self.planarize if self.planarize and self.planarize.balanced else None
        panels = (flat.tolerance, flat.fairness) if flat else ()
        asked = self.film, self.slides, self.edge_goals
        return Design(self.chosen, "xyz".index(self.up), *asked, *panels)

    @property
    def has_design(self) -> bool:
        """Whether it is solved in rounds, and not as masses on springs."""
        return not self.design.is_empty

    def members(self, anchors: Array) -> Array:
        """(m,), bool: the drawing's edges that have a q. The rest are only a film's mesh."""
        named = [(layer.name, 1.0) for layer in self.layers if layer.name is not None]
        usual = self.design.members(self.net, anchors)
        return edge_densities(self.net, usual, self.edge_q, named) > 0

    def chosen(self, choices: Choices) -> Array:
        return select(self.net, choices, self.anchor_tolerance, self.up)

    def pinned_nodes(self, position: Array) -> Array:
        return np.union1d(super().pinned_nodes(position), self.chosen(self.anchors))

    @property
    def most_springs(self) -> int:
        return len(self.net.edges)

    @property
    def estimated_bytes(self) -> int:
        return super().estimated_bytes + _ROUND_BYTES * self.node_count * self.has_design

    def build(self) -> Structure:
        net = self.net
        position = net.nodes @ _STANDING[self.up].T * self.scale
        springs = Springs.between(position, net.edges, self._strengths(), 0.0)
        drawn = springs.rest_length
        # A point that is on no line still needs a mass.
        share = np.bincount(net.edges.ravel(), drawn.repeat(2), len(position))
        share = share.clip(1e-9 * share.max())
        return Structure(
            position,
            share * (self.total_mass / share.sum()),
            springs._replace(rest_length=drawn * self.rest_length),
            oriented(Mesh(position, net.triangles[0])).triangles,
            float(np.median(drawn)),
        )

    def node_uses(self) -> Iterator[NodeUse]:
        yield ("shifts",), [shift.node for shift in self.shifts]
        yield from super().node_uses()

    def _strengths(self) -> Array:
        by_layer = [(layer.name, layer.q) for layer in self.layers if layer.name is not None]
        return edge_densities(self.net, self.q, self.edge_q, by_layer)

    @model_validator(mode="after")
    def _suits_its_drawing(self) -> Self:
        with blaming("anchors"):
            self.chosen(self.anchors)
        with blaming("layers"):
            self._strengths()
        for number, load in enumerate(self.loads):
            with blaming("loads", number, "nodes"):
                self.chosen(load.nodes or ())
        if self.planarize:
            if not self.net.faces:
                raise InvalidValueError(("planarize",), "this drawing has no faces")
            with blaming("planarize", "held"):
                self.chosen(self.planarize.held or ())
        self.design.check(self.net)
        if self.planarize and self.has_design:
            if not self.planarize.balanced:
                message = "flattening would undo its film, slides or goals: set balanced = true"
                raise InvalidValueError(("planarize",), message)
            if self.planarize.held is not None:
                raise InvalidValueError(("planarize", "held"), "in balance, only anchors are held")
        return self
