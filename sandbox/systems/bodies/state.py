"""All that a body has to remember."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.simulation.clock import ObjectId
from sandbox.systems.bodies.pins import Attachment
from sandbox.systems.bodies.tearing import UNTORN

ContactKey = str | ObjectId  # An emitter's or a body's name, or a collider's owner.


class InitialState(NamedTuple):
    """How a body starts. An edit that changes this starts it again."""

    position: Array  # (3, n), before any motion
    velocity: Array  # (3, n)
    springs: Array  # (m, 2), without braces

    def equals(self, other: "InitialState") -> bool:
        return all(map(np.array_equal, self, other))


class NodeState(Protocol):
    """Where the nodes are. Reading these may wait for the GPU."""

    @property
    def position(self) -> Array: ...
    @property
    def velocity(self) -> Array: ...
    @property
    def previous(self) -> Array: ...


class HostNodes(NamedTuple):
    position: Array  # (3, n), m
    velocity: Array  # (3, n), m/s
    previous: Array  # The position a step ago.


class Grab(NamedTuple):
    """A node that the pointer is pulling."""

    node: int
    target: tuple[float, float, float]  # m


class Flattening(NamedTuple):
    """How far a network has got with planarising."""

    surface: Array  # (3, n): where its springs have its nodes
    aimed_at: Array  # The surface when it last began again.
    settings: object  # The body, then.
    weight: float
    rounds: int = 0
    is_done: bool = False


class InMedium(NamedTuple):
    """What nodes that are grains or a liquid have besides. See `SolverOutput`."""

    slots: Array
    foam: Array
    colors: Array
    color: str  # The body's, from which those have come.


@dataclass(frozen=True)
class BodyState:
    """No array is ever changed in place, so snapshots and trails can share them."""

    initial: InitialState
    nodes: NodeState
    age: float = 0.0  # s
    torn: Array = field(default_factory=lambda: UNTORN)
    rest_length: Array | None = None  # (m,), m: as built, once an edit has dragged its pins
    tension: Callable[[], Array] | None = None  # XPBD's, where the stretch would overstate it
    stored: float | None = None  # J in its gas, cells and goals, if XPBD measured that
    adaptive_step: float = np.inf  # s: the adaptive solver's next step
    trail: tuple[tuple[float, Array], ...] = ()  # Times and positions, newest first.
    time_offsets: tuple[float, ...] = ()  # s: how far ahead each motion's clock is
    grab: Grab | None = None
    contacts: Mapping[ContactKey, Array] = field(default_factory=dict)  # By the other thing.
    # (3, k), m: each attachment's nodes, in the frame of what holds them
    anchors: Mapping[Attachment, Array] = field(default_factory=dict)
    time: float = 0.0  # s: the end of a network's last step
    flattening: Flattening | None = None
    forming: object = None  # A network's `Forming`, if it has a film, slides or goals.
    in_medium: InMedium | None = None
    burn: Array | None = None  # (2, n), as `compute.particles.BURN`
    failure: str = ""  # Why it has stopped.

    @property
    def position(self) -> Array:
        return self.nodes.position

    @property
    def velocity(self) -> Array:
        return self.nodes.velocity

    @property
    def previous(self) -> Array:
        return self.nodes.previous

    def moved(self, position: Array, velocity: Array | None = None) -> "BodyState":
        """With another outcome of its last step."""
        velocity = self.velocity if velocity is None else velocity
        return replace(self, nodes=HostNodes(position, velocity, self.previous))

    def standing(self, velocity: Array) -> "BodyState":
        """As if it had not moved in its last step."""
        return replace(self, nodes=HostNodes(self.position, velocity, self.position))

    @property
    def surface(self) -> Array:
        """(3, n): where the springs have the nodes, before any planarising."""
        return self.flattening.surface if self.flattening else self.position

    @property
    def nbytes(self) -> int:
        """At most: some of its arrays are shared with earlier states."""
        # On the GPU they have twice the bytes, and there may be a read-back too.
        arrays = (3 if isinstance(self.nodes, HostNodes) else 7) + len(self.trail)
        return (
            self.initial.position.nbytes * (arrays + 3 * bool(self.tension or self.flattening))
            + self.initial.position.nbytes * 12 * bool(self.forming)
            + self.torn.nbytes
            + (0 if self.burn is None else self.burn.nbytes)
            + 3 * (self.in_medium.foam.nbytes if self.in_medium else 0)
            + sum(contacts.nbytes for contacts in self.contacts.values())
        )
