"""All of a world's particle systems, stepped parents first."""

from collections import defaultdict
from collections.abc import Mapping
from graphlib import TopologicalSorter

from sandbox.compute.scheduler import Scheduler
from sandbox.schema.values import Vector
from sandbox.simulation.clock import Tick
from sandbox.systems.emitters.actor import EmitterActor, Surroundings
from sandbox.systems.emitters.emitter import Emitter
from sandbox.systems.emitters.layout import Sites


class EmitterSystem:
    def __init__(self, scheduler: Scheduler) -> None:
        self.systems: dict[str, EmitterActor] = {}
        self._scheduler = scheduler
        self._parents_first: list[str] = []

    def configure(self, emitters: Mapping[str, Emitter], around: Surroundings) -> None:
        self.systems = {
            name: self.systems.get(name) or EmitterActor(self._scheduler) for name in emitters
        }
        for name, emitter in emitters.items():
            self.systems[name].configure(name, emitter, around)
        self._parents_first = parents_first(emitters)

    def step(self, tick: Tick, remember: bool) -> None:
        """In this order a child is born, and flies the rest of the step, in its parent's step."""
        inherited: defaultdict[str, list[Sites]] = defaultdict(list)
        for name in self._parents_first:
            for child, sites in self.systems[name].step(tick, inherited[name], remember):
                inherited[child].append(sites)

    def burst(self, name: str, count: int, time: float, position: Vector | None) -> None:
        waiting = [(name, self.systems[name].sites_now(count, time))]
        if position is not None:
            waiting[0][1].events["position"] = position
        while waiting:
            name, sites = waiting.pop(0)
            waiting += self.systems[name].give_birth(sites, time)


def parents_first(emitters: Mapping[str, Emitter]) -> list[str]:
    family = TopologicalSorter[str](dict.fromkeys(emitters, ()))
    for name, emitter in emitters.items():
        for child in emitter.children:
            family.add(child.emitter, name)
    return list(family.static_order())
