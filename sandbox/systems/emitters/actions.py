"""Births on demand."""

import math
from dataclasses import dataclass

from sandbox import limits
from sandbox.errors import SandboxError
from sandbox.maths.rotations import turned_by
from sandbox.maths.vec import UP, Vec, cross, dot, length, unit
from sandbox.schema.values import Vector
from sandbox.simulation.actions import Action, ActionContext, actor_named, whole_number
from sandbox.systems.emitters.actor import EmitterActor
from sandbox.systems.emitters.scattering import Stroke, along
from sandbox.systems.emitters.source import sites_on_path
from sandbox.systems.emitters.system import EmitterSystem

_HALF_TURN = math.pi - 1e-4  # A normal that points straight down would not say about which axis.


@dataclass(frozen=True)
class Burst(Action):
    emitter: str
    count: int
    position: Vector | None = None  # In place of the emitter's own.
    direction: Vector | None = None  # Likewise.

    def perform(self, world: ActionContext) -> None:
        system = world.system(EmitterSystem)
        actor = actor_named("burst", "emitter", self.emitter, system)
        count = _affordable("burst", self.count, actor)
        system.place(actor, count)
        _burst(system, actor, count, self.position, self.direction)


@dataclass(frozen=True)
class Scatter(Action):
    """Births along a line, whatever the emitter's shape. What is given replaces its own values."""

    emitter: str
    count: int
    start: Vector
    end: Vector
    velocity: Vector | None = None
    dies_at_once: bool = False

    def perform(self, world: ActionContext) -> None:
        system, reports = world.system(EmitterSystem), world.shared.events.reports
        actor = actor_named("scatter", "emitter", self.emitter, system)
        count, own_report = _affordable("scatter", self.count, actor), len(reports)
        velocity = self.velocity and Vec.of(self.velocity)
        stroke = Stroke(Vec.of(self.start), Vec.of(self.end), velocity, self.dies_at_once)
        with along(stroke, actor, count):
            _burst(system, actor, count, self.end)
        if self.dies_at_once:
            del reports[own_report : own_report + 1]  # They are there only for their deaths.


def _burst(
    system: EmitterSystem,
    actor: EmitterActor,
    count: int,
    position: Vector | None,
    direction: Vector | None = None,
) -> None:
    time = system.shared.clock.time
    sites = sites_on_path(actor.settings, time, [0.0], [count])
    if actor.settings.space == "local":
        sites.events["velocity"] = 0
        if actor.origin is not None:  # The next step carries them by any move since the last.
            sites.events["position"] = actor.origin
    if position is not None:
        sites.events["position"] = position
    if direction is not None:
        emitter = actor.settings
        own = Vec(*emitter.direction) if emitter.eject == "direction" else UP
        sites.events["normal"] = _tilted_up(unit(own), unit(Vec(*direction)))
    system.give_births([(actor.name, sites)], time)


def _tilted_up(start: Vec, end: Vec) -> Vec:
    """Where +Y goes in the turn about a level axis that takes one unit vector to another.

    A site can only say such a turn, by its normal.
    """
    axes = cross(UP, end - start), cross(UP, start), Vec(1.0, 0.0, 0.0)
    axis = unit(next(each for each in axes if length(each) > 1e-9))
    a, b = (each - axis * dot(each, axis) for each in (start, end))
    angle = math.atan2(dot(cross(a, b), axis), dot(a, b))
    return turned_by(axis, min(max(angle, -_HALF_TURN), _HALF_TURN), UP)


def _affordable(action: str, count: int, actor: EmitterActor) -> int:
    count, pool = whole_number(action, count), actor.pool
    alive = min(actor.estimate + count, actor.settings.max_particles)
    if shortfall := limits.memory_shortfall(alive * pool.table.itemsize * len(pool.table)):
        raise SandboxError(f"{action}: {alive:,} particles would need {shortfall}")
    return count
