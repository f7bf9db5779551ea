"""The interface between a world and what it simulates.

A `System` steps all the scene objects of some kinds. Each such object is an `Actor` at run time.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Set
from typing import Any, ClassVar, Generic, Protocol, TypeVar, cast

import numpy as np

from sandbox.appearance.items import FrameTime, RenderItem
from sandbox.compute.arrays import Array
from sandbox.compute.jit import Kernel
from sandbox.schema.motion import Placed
from sandbox.schema.values import Vector
from sandbox.simulation.clock import Tick
from sandbox.simulation.devices import Placement
from sandbox.simulation.energy import Energy
from sandbox.simulation.groups import ParticleGroup
from sandbox.simulation.handles import Handle
from sandbox.simulation.shared import Shared

T = TypeVar("T")
A = TypeVar("A", bound="Actor[Any]")
Retuning = tuple[
    str, Any, Set[str]
]  # An object's name, its new settings, and the keys that differ.

# The order of a step. Every system goes through one phase before any begins the next.
PHASES = ("publish", "prepare", "integrate", "solve", "couple", "collide", "finish")


class Actor(Generic[T]):
    """A scene object at run time. The defaults suit one that has no state."""

    group: ParticleGroup | None = None  # Its particles, if other systems may act on them.

    def __init__(self, name: str, settings: T, shared: Shared) -> None:
        """`settings` is its table of the scene."""
        self.name, self.settings, self.shared = name, settings, shared

    def configure(self, settings: T) -> None:
        """Take new settings, or a new name. Work that changes no state should wait for the step."""
        self.settings = settings

    def travel_to(self, settings: T) -> Array | None:
        """Get ready for an edit that moves it, and return its offset from there. None jumps."""
        offset: Array = np.subtract(
            cast(Placed, self.settings).position, cast(Placed, settings).position
        )
        return offset

    @property
    def can_travel(self) -> bool:
        """False once an edit has built it anew, where it was going."""
        return True

    def save(self) -> Any:
        """Its state, which nothing may change from now on."""

    def restore(self, state: Any) -> None:
        """Take what `save` gave, which may be restored again. It is configured as it was then."""

    @property
    def nbytes(self) -> int:
        """About how much `save` holds on to."""
        return 0

    @property
    def prewarm(self) -> float:
        """Seconds for which it has to run before a world begins."""
        return 0.0

    @property
    def message(self) -> str:
        """What its user should know, such as why it has stopped."""
        return ""

    @property
    def placement(self) -> Placement:
        """Where its next step runs."""
        return Placement("cpu", self.shared.devices.why_not(0, 0) or "it has no GPU solver")

    def energy(self) -> Energy:
        return Energy(0.0, 0.0)

    def erase(self, start: Vector, end: Vector, radius: float) -> None:
        """Remove its particles, or its smoke, within `radius` of a segment. All are in metres."""

    def let_go(self) -> None:
        """The pointer no longer holds anything."""


class Tables(Protocol):
    """A scene, as far as a system may look at it."""

    @property
    def forces(self) -> Mapping[str, Any]: ...
    @property
    def colliders(self) -> Mapping[str, Any]: ...
    @property
    def emitters(self) -> Mapping[str, Any]: ...
    @property
    def bodies(self) -> Mapping[str, Any]: ...
    @property
    def gases(self) -> Mapping[str, Any]: ...


class System(ABC, Generic[A]):
    section: ClassVar[str]  # Where its objects are in a scene.
    kinds: ClassVar[tuple[type, ...]]  # Their declarations.
    handle: ClassVar[type[Handle[Any]]] = Handle  # What a script gets for one.

    def __init__(self, shared: Shared) -> None:
        self.shared = shared
        self.actors: dict[str, A] = {}  # In the scene's order.

    @abstractmethod
    def create(self, name: str, settings: Any) -> A: ...

    @classmethod
    def kernels_for(cls, scene: Tables) -> Iterable[Kernel[..., Any]]:
        """What has to be compiled for a scene, besides the `kernels` of its kinds."""
        return ()

    def rearranged(self) -> None:
        """Actors were added, removed, renamed or put in another order."""

    def edited(self, actor: A) -> None:
        """An actor was configured or restored."""

    def retune(self, changes: list[Retuning]) -> list[Retuning]:
        """A short cut for tracks. Returns the changes that it leaves to `Actor.configure`."""
        return changes

    def reseeded(self) -> None:
        """The scene's seed was edited."""

    def retimed(self) -> None:
        """The scene's `simulation` table was edited."""

    def save(self) -> Any:
        """Any state that belongs to no one actor, such as contacts."""

    def restore(self, state: Any) -> None:
        """After its actors have been."""

    @property
    def nbytes(self) -> int:
        """About how much `save` holds on to."""
        return 0

    @property
    def message(self) -> str:
        """What its user should know about all its actors."""
        return ""

    def energy(self, name: str | None) -> Iterable[Energy]:
        """Its parts of the energy of one emitter or body, or of the whole world."""
        return (actor.energy() for key, actor in self.actors.items() if name in (None, key))

    def render_items(self, actor: A, when: FrameTime) -> Iterable[RenderItem]:
        """What one of its actors looks like. This changes no state."""
        return ()

    def publish(self, tick: Tick) -> None:
        """Add its solids to the shared colliders."""

    def prepare(self, tick: Tick) -> None:
        """Work out fields from where everything is. Nothing has moved yet."""

    def integrate(self, tick: Tick) -> None:
        """Births, deaths, and the motion of whatever needs only fields and colliders."""

    def solve(self, tick: Tick) -> None:
        """Step the particle groups that press on each other."""

    def couple(self, tick: Tick) -> None:
        """Step bodies, along with the particles that push them, and publish their surfaces."""

    def collide(self, tick: Tick) -> None:
        """Turn particles away from those surfaces."""

    def finish(self, tick: Tick) -> None:
        """Answer the impulses and the events of the step."""
