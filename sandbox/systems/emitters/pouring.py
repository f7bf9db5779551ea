"""A stream of particles from a nozzle, in which the newest take the place of the oldest."""

import math
from dataclasses import dataclass

import numpy as np

from sandbox import limits
from sandbox.compute.arrays import Array
from sandbox.errors import SandboxError
from sandbox.maths import rotations
from sandbox.schema.values import Vector, bounds
from sandbox.simulation.actions import Action, ActionContext, actor_named, whole_number
from sandbox.systems.emitters.actor import EmitterActor
from sandbox.systems.emitters.source import sites_on_path
from sandbox.systems.emitters.system import EmitterSystem

# The R2 sequence steps by these. Its points keep apart, so a liquid starts without overlap.
_PLASTIC = 1.324717957244746
_STEPS = np.array([1 / _PLASTIC, 1 / _PLASTIC**2])


@dataclass(frozen=True)
class Pour(Action):
    """What has left a round nozzle in the last `seconds`, as it went from `start` to `end`."""

    emitter: str
    count: int
    start: Vector  # m
    end: Vector  # m
    radius: float  # m
    seconds: float
    poured: int = 0  # By this stream so far.

    def perform(self, world: ActionContext) -> None:
        system = world.system(EmitterSystem)
        actor = actor_named("pour", "emitter", self.emitter, system)
        if whole_number("pour", self.count) > limits.POURED:
            raise SandboxError(f"pour: the limit is {limits.POURED:,} particles at once")
        whole_number("pour", self.poured)
        if not (0 <= self.radius <= 1e9 and 0 <= self.seconds <= 1e9):
            raise SandboxError("pour: expected a radius and seconds from 0 to 1e9")
        if not (count := min(self.count, actor.settings.max_particles)):
            return
        _make_room(actor, count)
        system.place(actor, count)
        time = system.shared.clock.time
        sites = sites_on_path(actor.settings, time, np.zeros(count), np.arange(1, count + 1))
        sites.events["position"], sites.events["velocity"] = self._places(actor, count), 0
        system.give_births([(actor.name, sites)], time)

    def _places(self, actor: EmitterActor, count: int) -> Array:
        """(count, 3). The first to leave have flown furthest."""
        emitter, numbers = actor.settings, np.arange(count)
        turn, area = ((self.poured + numbers)[:, None] * _STEPS % 1).T  # The first is central.
        across, angle = self.radius * np.sqrt(area), math.tau * turn
        ages = (count - 1 - numbers) / count
        speed = 0 if actor.is_rooted or emitter.spread > 90 else sum(bounds(emitter.speed)) / 2
        local = across * np.cos(angle), ages * self.seconds * speed, across * np.sin(angle)
        nozzle = np.array(self.end) + ages[:, None] * np.subtract(self.start, self.end)
        places: Array = nozzle + np.column_stack(local) @ rotations.from_up(emitter.direction).T
        return places


def _make_room(actor: EmitterActor, count: int) -> None:
    if (excess := actor.count + count - actor.settings.max_particles) > 0:
        actor.move_to_cpu()
        oldest = np.argsort(-actor.pool["age"][0], kind="stable")[:excess]
        actor.pool.remove(np.sort(oldest), actor.shared.scheduler)
