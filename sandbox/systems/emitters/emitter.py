"""The declaration of an emitter."""

from functools import cached_property
from typing import Annotated, ClassVar, Literal

from sandbox.appearance.look import Look
from sandbox.schema.declarations import NOT_NEGATIVE, declare, param
from sandbox.schema.motion import Placed
from sandbox.schema.objects import MASSES, SceneObject
from sandbox.schema.values import Direction, Number, Range, Switch
from sandbox.simulation.burning import Flammable
from sandbox.simulation.children import Child
from sandbox.simulation.sounds import Sound
from sandbox.systems.emitters.schedule import Schedule
from sandbox.systems.emitters.shapes import SHAPES
from sandbox.systems.emitters.shapes.box import Point
from sandbox.systems.emitters.shapes.shape import Shape


@declare
class Launch:
    """Launch"""

    speed: Range = param(1.0, "At birth", unit="m/s", slider=(0, 60))
    spread: Number = param(
        0.0, "The cone's half-angle; 180 is every way", unit="°", limits=(0, 180)
    )
    direction: Direction = param((0.0, 1.0, 0.0), "The cone's axis", slider=(-1, 1))
    lifetime: Range = param(
        5.0, "Its age at death", unit="s", limits=(1e-6, 1e9), slider=(0.05, 60), logarithmic=True
    )
    shape: Annotated[Shape, SHAPES] = param(Point(), "Where particles are born")
    eject: Literal["direction", "normal", "outward"] = param(
        "direction",
        "Aim along `direction`, the shape's normal, or away from its centre",
        advanced=True,
    )
    tumble: Number = param(
        0.0, "Tilt each burst at random, up to this", unit="°", limits=(0, 180), advanced=True
    )
    space: Literal["world", "local"] = param(
        "world", "Local particles ride along as the emitter moves", advanced=True
    )
    inherit_velocity: Number = param(
        0.0, "The share of the emitter's or the parent's velocity", slider=(0, 1), advanced=True
    )


@declare
class Substance:
    """Physics and events"""

    mass: Number = param(
        1.0,
        "Of each",
        unit="kg",
        limits=MASSES,
        slider=(1e-5, 100),
        logarithmic=True,
        advanced=True,
    )
    radius: Number = param(
        0.0,
        "For collisions and Stokes drag",
        unit="m",
        limits=NOT_NEGATIVE,
        slider=(0, 1),
        advanced=True,
    )
    charge: Number = param(0.0, "For forces that read it", unit="C", slider=(-1, 1), advanced=True)
    ferrous: Switch = param(False, "Magnets pull them", advanced=True)
    bounciness: Number = param(
        1.0,
        "A factor on a collider's restitution; the product stops at 1",
        limits=NOT_NEGATIVE,
        slider=(0, 2),
        advanced=True,
    )
    on_hit: Literal["bounce", "stick", "kill"] = param(
        "bounce", "What they do at any collider whose own `on_hit` is milder", advanced=True
    )
    kill_below: Number | None = param(
        None, "A particle dies at this height", unit="m", slider=(-20, 20), advanced=True
    )
    temperature: Number = param(
        0.0,
        "Above the air's. Hot particles light fuel and what is flammable, and wet ones quench them",
        unit="K",
        limits=NOT_NEGATIVE,
        slider=(0, 3000),
        advanced=True,
    )
    wet: Switch | None = param(
        None, "They put fire out; absent means that they do if they are a fluid", advanced=True
    )
    melts_above: Number | None = param(
        None,
        "They die in gas that is hotter, or at the touch of a hotter particle",
        unit="K",
        limits=(1, 1e5),
        slider=(10, 1500),
        advanced=True,
    )
    flammable: Flammable | None = param(None, "How they burn", advanced=True)
    children: tuple[Child, ...] = param((), "Emitters that these particles feed")
    sounds: tuple[Sound, ...] = param((), "What its events sound like")


@declare
class Emitter(Schedule, Launch, Look, Substance, Placed, SceneObject):
    """A source of particles. As another's child it emits at the parent, not at its own position."""

    labels: ClassVar[tuple[object, ...]] = ()  # A spawned copy's draws follow these, not its name.

    @property
    def is_thermal(self) -> bool:
        """Whether its particles can melt, or be quenched."""
        return bool(self.temperature or self.melts_above)

    @cached_property
    def triggers(self) -> frozenset[str]:
        """The events that its children answer."""
        return frozenset(child.on for child in self.children)
