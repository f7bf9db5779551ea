"""Actions change a world's state, but not its scene. They are logged, and so can be rewound."""

import numbers
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from sandbox import limits
from sandbox.compute.scheduler import Scheduler
from sandbox.errors import SandboxError, suggest
from sandbox.forces.force import Force
from sandbox.forces.net_force import NetForce
from sandbox.geometry.mesh import pair_keys
from sandbox.schema.values import Vector
from sandbox.systems.bodies.networks.statics import settle
from sandbox.systems.bodies.state import Grab
from sandbox.systems.bodies.system import BodySystem
from sandbox.systems.emitters.actor import EmitterActor
from sandbox.systems.emitters.system import EmitterSystem
from sandbox.systems.mutual.system import MutualSystem
from sandbox.world.delays import Delays

T = TypeVar("T")


class Contents:
    """All that moves in a world, and the forces that a hand is adding to its scene's."""

    def __init__(self, scheduler: Scheduler) -> None:
        self.population, self.company = EmitterSystem(scheduler), BodySystem()
        self.interplay = MutualSystem(self.population, self.company, scheduler)
        self.hand: tuple[Force, ...] = ()
        self.delays = Delays()

    def net_forces(self) -> list[NetForce]:
        of_emitters = [system.mover.forces for system in self.population.systems.values()]
        return of_emitters + [system.forces for system in self.company.systems.values()]

    def lend(self, hand: tuple[Force, ...]) -> None:
        self.hand = hand
        for net in self.net_forces():
            net.lend(hand)


class Action(ABC):
    @abstractmethod
    def perform(self, contents: Contents, time: float) -> None:
        """Raises `SandboxError` before it changes anything."""


@dataclass(frozen=True)
class Burst(Action):
    emitter: str
    count: int
    position: Vector | None = None  # In place of the emitter's own.

    def perform(self, contents: Contents, time: float) -> None:
        system = _find("burst", "emitter", self.emitter, contents.population.systems)
        count = _affordable("burst", self.count, system)
        contents.population.burst(self.emitter, count, time, self.position)


@dataclass(frozen=True)
class Scatter(Action):
    """Births along a line, whatever the emitter's shape. What is given replaces its own values."""

    emitter: str
    count: int
    start: Vector
    end: Vector
    velocity: Vector | None = None
    dies_at_once: bool = False

    def perform(self, contents: Contents, time: float) -> None:
        system = _find("scatter", "emitter", self.emitter, contents.population.systems)
        state, count = system.state, _affordable("scatter", self.count, system)
        pool, first, broods = state.pool, state.pool.count, state.broods
        contents.population.burst(self.emitter, count, time, self.end)
        places = np.linspace(self.end, self.start, pool.count - first, endpoint=False).T
        for name in filter(pool.declared.get, ("position", "previous", "trail")):
            pool[name][:, first:] = np.tile(places, (len(pool[name]) // 3, 1))
        if self.velocity is not None:
            pool["velocity"][:, first:] = np.array(self.velocity)[:, None]
        if self.dies_at_once:
            state.broods = broods
            for name in filter(pool.declared.get, ("lifetime", "expiry")):
                pool[name][:, first:] = 1e-6


@dataclass(frozen=True)
class Exert(Action):
    """Forces that act on everything, until the next `Exert` or `LetGo`."""

    forces: tuple[Force, ...]

    def perform(self, contents: Contents, time: float) -> None:
        contents.lend(self.forces)


@dataclass(frozen=True)
class Pull(Action):
    """Draw a node toward a point, until the next `Pull` or `LetGo`."""

    body: str
    node: int
    target: Vector

    def perform(self, contents: Contents, time: float) -> None:
        system = _find("pull", "body", self.body, contents.company.systems)
        if not 0 <= self.node < system.body.node_count:
            raise SandboxError(f"pull: {self.body} has no node {self.node}")
        system.state = replace(system.state, grab=Grab(self.node, self.target))


@dataclass(frozen=True)
class LetGo(Action):
    def perform(self, contents: Contents, time: float) -> None:
        contents.lend(())
        for system in contents.company.systems.values():
            system.state = replace(system.state, grab=None)


@dataclass(frozen=True)
class Cut(Action):
    body: str
    springs: tuple[int, ...]  # Rows among those that the body has at that moment.

    def perform(self, contents: Contents, time: float) -> None:
        system = _find("cut", "body", self.body, contents.company.systems)
        ends = system.solver_data.structure.springs.ends
        rows = [whole_number("cut", row) for row in self.springs]
        if rows and max(rows) >= len(ends):
            raise SandboxError(f"cut: there is no spring {max(rows)}: {self.body} has {len(ends)}")
        system.cut(pair_keys(ends[rows]))


@dataclass(frozen=True)
class Settle(Action):
    """Jump a network to where its forces balance."""

    body: str

    def perform(self, contents: Contents, time: float) -> None:
        settle(_find("settle", "body", self.body, contents.company.systems))


@dataclass(frozen=True)
class Start(Action):
    """Play an emitter or a force that was added too late, as if the world began now."""

    path: str

    def perform(self, contents: Contents, time: float) -> None:
        contents.delays = contents.delays.started(self.path, time)


def whole_number(action: str, count: Any) -> int:
    is_whole = isinstance(count, numbers.Integral) and not isinstance(count, bool)
    if not is_whole or not 0 <= int(count) < 2**62:
        raise SandboxError(f"{action}: expected a whole number from 0 up, got {count!r}")
    return int(count)


def _affordable(action: str, count: Any, system: EmitterActor) -> int:
    count, pool = whole_number(action, count), system.state.pool
    alive = min(pool.count + count, system.emitter.max_particles)
    if shortfall := limits.memory_shortfall(alive * pool.table.itemsize * len(pool.table)):
        raise SandboxError(f"{action}: {alive:,} particles would need {shortfall}")
    return int(count)


def _find(action: str, what: str, name: str, things: Mapping[str, T]) -> T:
    if name not in things:
        raise SandboxError(f'{action}: there is no {what} "{name}": {suggest(name, things)}')
    return things[name]
