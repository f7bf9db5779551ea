"""A world as a picture shows it: at a moment between its last two steps."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from sandbox.appearance.items import FrameTime, RenderItem
from sandbox.colliders.collider import Collider
from sandbox.compute.scheduler import Scheduler
from sandbox.errors import SandboxError
from sandbox.scene.document import Scene
from sandbox.scene.effects import SEPARATOR
from sandbox.schema.objects import MOVING
from sandbox.world import effect_items, stroboscope
from sandbox.world.runtime import Runtime
from sandbox.world.world import World

_EPSILON = 1e-6  # steps


class Instant(NamedTuple):
    """It shares the world's state, so it is valid only until the world next changes."""

    scene: Scene  # With the values of its tracks.
    when: FrameTime
    items: Mapping[str, Sequence[RenderItem]]  # By the name of the actor that lists them.
    scheduler: Scheduler  # The world's threads, for work on many particles.
    colliders: Mapping[str, Collider]  # The scene's, as they run.
    ghosts: Callable[[], Sequence[RenderItem]] = tuple  # A stroboscope's. They are only drawn.

    @property
    def time(self) -> float:
        return self.when.time

    def only(self, name: str | None) -> "Instant":
        """With the items of just one actor or effect, if there is one of that name."""
        own = [
            key for key in self.items if name and f"{key}{SEPARATOR}".startswith(name + SEPARATOR)
        ]
        return self._replace(items={key: self.items[key] for key in own}) if own else self


def instant_of(world: World) -> Instant:
    """After `advance` the picture trails the wall clock by a step. After `step` it is current."""
    if not isinstance(world, World):
        raise SandboxError(f"expected a world, such as World(load('fountain')), got {world!r}")
    clock = world._shared.clock
    return _instant(world, (1 - clock.banked) / clock.rate if world._interpolating else 0.0)


def instant_at(world: World, time: float) -> Instant:
    """Step as far as needed to show a `time`, in seconds, that is not before the last step."""
    while (due := (time - world.time) * world._shared.clock.rate) > _EPSILON:
        world._step(keeps_previous=due <= 1 + _EPSILON)
    return _instant(world, world.time - time if due < -_EPSILON else 0.0)


def _instant(world: World, lag: float) -> Instant:
    shared, clock = world._shared, world._shared.clock
    when = FrameTime(clock.time - lag, lag, 1 / clock.rate, clock.steps)
    items = _LazyItems(world._runtime, when)
    poses = world._runtime.poses
    colliders = poses.colliders_at(when.time, shared.colliders.of_scene)
    ghosts = partial(stroboscope.shown, world._flashes, world._runtime)
    return Instant(poses.seen_at(when.time), when, items, shared.scheduler, colliders, ghosts)


class _LazyItems(Mapping[str, Sequence[RenderItem]]):
    """Asks for an actor's items when they are first read. Most instants are never drawn."""

    def __init__(self, runtime: Runtime, when: FrameTime) -> None:
        self._runtime, self._when = runtime, when
        self._made: dict[str, Sequence[RenderItem]] = {}

    @cached_property
    def _makers(self) -> dict[str, Callable[[], Iterable[RenderItem]]]:
        runtime, when, instances = self._runtime, self._when, self._runtime.instances
        runtime.update_effects()
        slots = instances.prefabs.keys() - runtime.scene.effects.keys()
        spawned = {name for slot in slots for name in instances.prefabs[slot].emitters}
        makers: dict[str, Callable[[], Iterable[RenderItem]]] = {
            name: partial(system.render_items, actor, when)
            for system in runtime.systems_of(*MOVING)
            for name, actor in system.actors.items()
            if name not in spawned
        }
        for name, members in effect_items.spawned_emitters(runtime).items():
            makers[name] = partial(effect_items.items_of, runtime, members, when)
        return makers

    def __getitem__(self, name: str) -> Sequence[RenderItem]:
        if name not in self._made:
            self._made[name] = tuple(self._makers[name]())
        return self._made[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._makers)

    def __len__(self) -> int:
        return len(self._makers)
