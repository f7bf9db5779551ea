"""Spawned effects: the actions that are logged for them, and what a script holds."""

import numbers
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, cast

from numpy.typing import ArrayLike

from sandbox.errors import SandboxError
from sandbox.scene.document import Scene
from sandbox.scene.effects import SCALES, SEPARATOR, EffectSource, source_of
from sandbox.schema.values import Vector
from sandbox.simulation.actions import Action, ActionContext, vector_of
from sandbox.simulation.handles import Handles
from sandbox.systems.registry import Particles
from sandbox.world.runtime import Runtime


@dataclass(frozen=True, slots=True)
class Spawn(Action):
    scene: Scene
    position: Vector
    rotation: Vector
    scale: float

    def perform(self, world: ActionContext) -> None:
        pose = self.position, self.rotation, self.scale
        cast(Runtime, world).instances.spawn(_source_of(self.scene), pose, world.shared.clock.time)


@dataclass(frozen=True, slots=True)
class MoveEffect(Action):
    effect: int  # How many were spawned before it.
    position: Vector
    steps: int = 0  # In which it arrives, as for a `Move`.

    def perform(self, world: ActionContext) -> None:
        cast(Runtime, world).instances.change(self.effect, position=self.position)


@dataclass(frozen=True, slots=True)
class StopEffect(Action):
    effect: int

    def perform(self, world: ActionContext) -> None:
        instances = cast(Runtime, world).instances
        if slot := instances.slot_of(self.effect):
            stop = min(instances.playing[slot].stop, world.shared.clock.time)
            instances.change(self.effect, stop=stop)


def spawning(scene: Any, position: ArrayLike, rotation: ArrayLike, scale: Any) -> Spawn:
    """From what a script or a file gave."""
    if not isinstance(scene, Scene):
        raise SandboxError(f"spawn: expected a scene, such as load('explosion'), got {scene!r}")
    if not (isinstance(scale, numbers.Real) and SCALES[0] <= float(scale) <= SCALES[1]):
        raise SandboxError(
            f"spawn: expected a scale from {SCALES[0]} to {SCALES[1]:g}, got {scale!r}"
        )
    pose = vector_of("spawn: position", position), vector_of("spawn: rotation", rotation)
    return Spawn(_source_of(scene).scene, *pose, float(scale))


def _source_of(scene: Scene) -> EffectSource:
    try:
        return source_of(scene)
    except ValueError as error:
        raise SandboxError(f"spawn: this scene cannot be an effect: {error}") from None


class SpawnedEffect:
    """What `World.spawn` returns. It follows its effect through a `restore`."""

    def __init__(self, runtime: Runtime, apply: Callable[[Action], None], number: int) -> None:
        self._runtime, self._apply, self._number = runtime, apply, number
        self._first = runtime.instances.playing[runtime.instances.slot_of(number) or ""]

    def __repr__(self) -> str:
        return f"<Effect {self._number}: {'alive' if self.alive else 'ended'}>"

    @property
    def alive(self) -> bool:
        """Whether it has particles, or will make more."""
        return (slot := self._slot) is not None and self._runtime.is_playing(slot)

    @property
    def emitters(self) -> Mapping[str, Particles]:
        """By their names in its own scene. Once it has ended, they are empty."""
        own = self._first.source.prefab.emitters

        def particles(name: str) -> Particles:
            blank = self._runtime.blank_emitter(name, own[name])

            def actors() -> Mapping[str, Any]:
                slot = self._slot
                return {name: self._runtime.emitter(slot + SEPARATOR + name) if slot else blank}

            return Particles(actors, name)

        return Handles(lambda: own, particles)

    def move(self, position: ArrayLike) -> None:
        """Its emitters travel there through the next step, or all those of the next `advance`."""
        place = vector_of("move", position)
        if self._slot:
            self._apply(MoveEffect(self._number, place))

    def stop(self) -> None:
        """It makes no more particles of its own, and those that there are live out their lives."""
        if self._slot:
            self._apply(StopEffect(self._number))

    @property
    def _slot(self) -> str | None:
        """After a rewind, another effect may have been given its number."""
        instances, first = self._runtime.instances, self._first
        now = instances.playing.get(slot := instances.slot_of(self._number) or "")
        return slot if now and (now.source, now.start) == (first.source, first.start) else None
