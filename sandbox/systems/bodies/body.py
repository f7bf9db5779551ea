"""What every kind of body declares."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Set
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import model_validator

from sandbox.compute.arrays import Array
from sandbox.errors import InvalidValueError, suggest
from sandbox.maths import rotations
from sandbox.schema.declarations import NOT_NEGATIVE, POSITIVE, SHARE, declare, param, params
from sandbox.schema.motion import MOTIONS, Motion
from sandbox.schema.objects import MOVING
from sandbox.schema.values import Color, Integer, Names, Number, Switch, ValueType, Vector
from sandbox.simulation.bodies import BaseBody
from sandbox.simulation.burning import Flammable
from sandbox.simulation.intangible import IntangibleBody
from sandbox.systems.bodies.constraints.goals import GOALS, Goal
from sandbox.systems.bodies.drawing import BODY_DRAWINGS, BodyDrawing, Diagram, Surface, Trail
from sandbox.systems.bodies.pins import Attachment, Motor, Pins, Seam, Tie, or_by_rule
from sandbox.systems.bodies.structure import Structure

Solver = Literal["xpbd", "euler", "semi-implicit", "midpoint", "heun", "verlet", "rk4", "adaptive"]
NodeUse = tuple[tuple[str | int, ...], ArrayLike]  # A key, and the node numbers that it holds.

TRAIL_POINTS = 256
_NODE_BYTES, _SPRING_BYTES = 750, 300  # With room for a step's working arrays.


@declare
class Stepping:
    """Solver"""

    solver: Solver | None = param(None, "Absent means xpbd, or verlet if there are no springs")
    substeps: Integer = param(
        1,
        "In each step; xpbd may take more",
        limits=(1, 10_000),
        slider=(1, 100),
        logarithmic=True,
        advanced=True,
    )
    substep_rate: Number | None = param(
        None,
        "The fewest that xpbd takes in a second; absent suits its stiffness and size",
        unit="1/s",
        limits=(1, 1e6),
        slider=(300, 30_000),
        logarithmic=True,
        advanced=True,
    )
    tethers: Switch | None = param(
        None,
        "Keep a stiff sheet or rope from sagging; absent means on, unless it is drawn as springs",
        advanced=True,
    )
    tolerance: Number = param(
        1e-9,
        "The error that adaptive allows itself in one of its steps",
        limits=(1e-14, 1),
        slider=(1e-12, 1e-2),
        logarithmic=True,
        advanced=True,
    )


@declare
class Contact:
    """Contact"""

    radius: Number | None = param(
        None,
        "Of each node; absent suits their spacing, and is 0 for points",
        unit="m",
        limits=NOT_NEGATIVE,
        slider=(0, 0.5),
        advanced=True,
    )
    self_collision: Switch = param(False, "Keep it from passing through itself")
    touches: Names | None = param(
        None,
        "The emitters, other bodies and gases that it meets; absent means all",
        advanced=True,
        refers_to=MOVING,
    )
    friction: Number = param(
        0.3, "Against itself, bodies and particles", limits=(0, 1000), slider=(0, 2), advanced=True
    )
    restitution: Number = param(0.3, "Of particles off its faces", limits=SHARE, advanced=True)
    bounciness: Number = param(
        0.0, "Its nodes' share of a collider's restitution", limits=SHARE, advanced=True
    )

    def meets(self, name: str) -> bool:
        return self.touches is None or name in self.touches


@declare
class Body(Contact, Stepping, BaseBody, ABC):
    """A soft body. An edit costs as little as its key allows.

    One of `live_keys` is read as it is used. One of `structure_keys` may change where the nodes
    start or which are joined, and then the body starts again. Any other is a material value, and
    the solver's tables are made anew before the next step.
    """

    live_keys: ClassVar[Set[str]] = {
        *("enabled", "color", "draw", "trail", "solver", "tolerance", "charge"),
        *("self_collision", "touches", "friction", "restitution", "bounciness"),
        *("air_drag", "air_lift", "seams", "children", "sounds", "flammable", "ferrous"),
    }
    structure_keys: ClassVar[Set[str]] = set()  # Besides its position, rotation and velocity.
    place_keys: ClassVar[tuple[str, ...]] = ("position", "rotation")  # Its pins follow these.
    can_have_tethers: ClassVar[bool] = False

    position: Vector = param((0.0, 0.0, 0.0), "Where it is built", unit="m", slider=(-20, 20))
    rotation: Vector = param((0.0, 0.0, 0.0), rotations.HELP, unit="°", slider=(-180, 180))
    pins: Annotated[Pins, or_by_rule()] = param((), "Nodes that are held", limits=NOT_NEGATIVE)
    tear: Number | None = param(
        None,
        "The strain that breaks a spring; absent means none does",
        limits=POSITIVE,
        slider=(0.01, 3),
        logarithmic=True,
    )
    flammable: Flammable | None = param(None, "How it burns", advanced=True)
    color: Color = param("#c9453a", "Of its surface, tubes or nodes")
    draw: Annotated[BodyDrawing, BODY_DRAWINGS] = param(Surface(), "The way to draw it")
    trail: Trail | None = param(None, "Lines along its nodes' paths", advanced=True)
    velocity: Vector = param(
        (0.0, 0.0, 0.0), "Of all of it at the start", unit="m/s", slider=(-20, 20), advanced=True
    )
    motion: Annotated[Motion, MOTIONS] | None = param(
        None, "A path for its pins to follow", advanced=True
    )
    motors: tuple[Motor, ...] = param((), "Paths for chosen nodes", advanced=True)
    ties: tuple[Tie, ...] = param((), "Springs that are added to its own", advanced=True)
    seams: tuple[Seam, ...] = param((), "Nodes that are sewn together", advanced=True)
    attachments: tuple[Attachment, ...] = param(
        (), "Nodes that are fixed to a collider or a rigid piece", advanced=True
    )
    goals: tuple[Annotated[Goal, GOALS], ...] = param((), "Shapes that it holds", advanced=True)
    charge: Number = param(0.0, "Of each node", unit="C", slider=(-1, 1), advanced=True)
    ferrous: Switch = param(False, "Magnets pull it", advanced=True)
    air_drag: Number = param(
        1.2, "Its faces' drag coefficient", limits=(0, 1e4), slider=(0, 3), advanced=True
    )
    air_lift: Number = param(
        1.2, "Its faces' lift coefficient", limits=(0, 1e4), slider=(0, 3), advanced=True
    )

    @property
    @abstractmethod
    def node_count(self) -> int:
        """Known without building it."""

    @property
    @abstractmethod
    def most_springs(self) -> int:
        """Likewise. It only sizes memory, so it may be a little over."""

    @property
    def estimated_bytes(self) -> int:
        """About the most memory that it takes as it runs."""
        each = _NODE_BYTES + 24 * TRAIL_POINTS * bool(self.trail)
        return each * self.node_count + _SPRING_BYTES * self.most_springs

    @abstractmethod
    def build(self) -> Structure: ...

    @property
    def lattice(self) -> tuple[int, ...]:
        """Its nodes along each axis, the fastest first, if they form a grid in 2D or 3D."""
        return ()

    @property
    def chosen_solver(self) -> Solver:
        return self.solver or "xpbd"

    @property
    def has_tethers(self) -> bool:
        if self.tear is not None or self.flammable or not self.can_have_tethers:
            return False
        return not isinstance(self.draw, Diagram) if self.tethers is None else self.tethers

    def keys_to_keep(self, edited: Self) -> dict[str, Any]:
        is_affected = self.has_tethers != edited.has_tethers
        return {"tethers": self.has_tethers} if is_affected else {}

    @property
    def is_turned_over(self) -> bool:
        """Whether it stands for its mirror image in forces: compression for tension."""
        return False

    def moves_by_pins(self, keys: Set[str], pinned: Array) -> bool:
        """Whether an edit of these keys only means to move pins, and the rest should follow."""
        return False

    def motions(self) -> list[Motion]:
        return [motion for motion in (self.motion, *(m.motion for m in self.motors)) if motion]

    def all_goals(self) -> tuple[Goal, ...]:
        return self.goals

    def nodes_by_rule(self, position: Array) -> Mapping[str, Array]:
        """What each word for `pins` means. `position` is as built and turned, (n, 3)."""
        sides = {"left": -position[:, 0], "right": position[:, 0]}
        sides |= {"bottom": -position[:, 1], "top": position[:, 1]}
        slack = 1e-3 * np.ptp(position, axis=0).max()
        return {rule: np.flatnonzero(far >= far.max() - slack) for rule, far in sides.items()}

    def pinned_nodes(self, position: Array) -> Array:
        pins = self.nodes_by_rule(position)[self.pins] if isinstance(self.pins, str) else self.pins
        return np.array(pins, np.int64)

    def node_uses(self) -> Iterator[NodeUse]:
        if not isinstance(self.pins, str):
            yield ("pins",), self.pins
        for key in ("motors", "ties", "seams", "attachments", "goals"):
            for number, item in enumerate(getattr(self, key)):
                yield (key, number, "nodes"), item.nodes or ()
        for number, seam in enumerate(self.seams):
            if seam.body is None:
                yield ("seams", number, "to"), seam.to

    def errors_among(self, bodies: Mapping[str, BaseBody]) -> Iterator[InvalidValueError]:
        for number, seam in enumerate(self.seams):
            other = bodies.get(seam.body or "")
            if isinstance(other, Body):
                if (last := max(seam.to, default=0)) >= (count := other.node_count):
                    message = f'"{seam.body}" has no node {last}: they run from 0 to {count - 1}'
                    yield InvalidValueError(("seams", number, "to", seam.to.index(last)), message)
            elif other:
                message = f'"{seam.body}" is not a soft body, so it has no nodes to sew'
                yield InvalidValueError(("seams", number, "body"), message)
        for number, each in enumerate(self.attachments):
            if isinstance(other := bodies.get(each.body or ""), Body):
                message = f'"{each.body}" is not rigid. Soft bodies are joined by `seams`'
                yield InvalidValueError(("attachments", number, "body"), message)
            elif isinstance(other, IntangibleBody):
                yield InvalidValueError(
                    ("attachments", number, "body"), f'"{each.body}" is not rigid'
                )
            elif other and each.piece >= (count := other.node_count):
                message = f'"{each.body}" has no piece {each.piece}: they run from 0 to {count - 1}'
                yield InvalidValueError(("attachments", number, "piece"), message)

    @model_validator(mode="after")
    def _nodes_exist(self) -> Self:
        form, count = params(type(self))["pins"].form, self.node_count
        assert isinstance(form, ValueType)
        if isinstance(self.pins, str) and self.pins not in form.choices:
            advice = suggest(self.pins, form.choices)
            hint = f": {advice}" if advice.endswith("?") else ""
            raise InvalidValueError(("pins",), f'expected {form.expects}, got "{self.pins}"{hint}')
        for keys, used in self.node_uses():
            numbers = np.asarray(used)
            if (missing := np.argwhere(numbers >= count)).size:
                message = f"there is no node {numbers[*missing[0]]}: they run from 0 to {count - 1}"
                raise InvalidValueError((*keys, int(missing[0, 0])), message)
        return self
