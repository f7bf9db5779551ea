"""A world as a picture shows it: at a moment between its last two steps."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from sandbox.appearance.items import FrameTime, RenderItem
from sandbox.compute.scheduler import Scheduler
from sandbox.errors import SandboxError
from sandbox.scene.document import Scene
from sandbox.systems.bodies import rendering as body_rendering
from sandbox.systems.bodies.kinds.network import Network
from sandbox.systems.bodies.networks import rendering as network_rendering
from sandbox.systems.bodies.soft_body import SoftBody
from sandbox.systems.emitters import rendering as emitter_rendering
from sandbox.systems.emitters.actor import EmitterActor
from sandbox.systems.mutual.system import MutualSystem
from sandbox.world.world import World

_EPSILON = 1e-6  # steps


class Instant(NamedTuple):
    """It shares the world's state, so it is valid only until the world next changes."""

    scene: Scene
    when: FrameTime
    items: Mapping[str, Sequence[RenderItem]]  # By the name of the actor that lists them.
    scheduler: Scheduler  # The world's threads, for work on many particles.
    systems: Mapping[str, EmitterActor]
    bodies: Mapping[str, SoftBody]
    interplay: MutualSystem

    @property
    def time(self) -> float:
        return self.when.time

    def only(self, name: str | None) -> "Instant":
        """With just one actor's items, if there is one of that name."""
        if name is None or name not in self.items:
            return self
        return self._replace(items={name: self.items[name]})


def instant_of(world: World) -> Instant:
    """After `advance` the picture trails the wall clock by a step. After `step` it is current."""
    if not isinstance(world, World):
        raise SandboxError(f"expected a world, such as World(load('fountain')), got {world!r}")
    clock = world._clock
    return _instant(world, (1 - clock.banked) / clock.rate if world._interpolating else 0.0)


def instant_at(world: World, time: float) -> Instant:
    """Step as far as needed to show a `time`, in seconds, that is not before the last step."""
    while (due := (time - world.time) * world._clock.rate) > _EPSILON:
        world._step(remember=due <= 1 + _EPSILON)
    return _instant(world, world.time - time if due < -_EPSILON else 0.0)


def _instant(world: World, lag: float) -> Instant:
    clock, emitters, bodies = world._clock, world._population.systems, world._company.systems
    when = FrameTime(clock.time - lag, lag, 1 / clock.rate, clock.steps)
    items = _LazyItems((emitters, bodies), when)
    return Instant(world.scene, when, items, world._scheduler, emitters, bodies, world._interplay)


class _LazyItems(Mapping[str, Sequence[RenderItem]]):
    """Asks each actor for its items when they are first read. Most instants are never drawn."""

    def __init__(
        self, groups: Sequence[Mapping[str, EmitterActor | SoftBody]], when: FrameTime
    ) -> None:
        self._groups, self._when = groups, when
        self._made: dict[str, Sequence[RenderItem]] = {}

    @cached_property
    def _actors(self) -> dict[str, EmitterActor | SoftBody]:
        return {name: actor for group in self._groups for name, actor in group.items()}

    def __getitem__(self, name: str) -> Sequence[RenderItem]:
        if name not in self._made:
            self._made[name] = tuple(_render_items(self._actors[name], self._when))
        return self._made[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._actors)

    def __len__(self) -> int:
        return len(self._actors)


def _render_items(actor: EmitterActor | SoftBody, when: FrameTime) -> Iterator[RenderItem]:
    if isinstance(actor, EmitterActor):
        return emitter_rendering.render_items(actor, when)
    if isinstance(actor.body, Network):
        return network_rendering.render_items(actor, when)
    return body_rendering.render_items(actor, when)
