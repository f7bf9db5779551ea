"""Emitters that are stepped at the same time, because none is a descendant of another."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.simulation.clock import Tick
from sandbox.simulation.events import NO_EVENTS, EventKind, joined
from sandbox.simulation.shared import Shared
from sandbox.systems.emitters import settling, steady
from sandbox.systems.emitters.actor import BatchKey, EmitterActor
from sandbox.systems.emitters.batch import Batch
from sandbox.systems.emitters.birth import Spawner
from sandbox.systems.emitters.offspring import offspring_of, offspring_on_paths
from sandbox.systems.emitters.sites import Offspring, Sites


class Generation:
    def __init__(self, actors: Sequence[EmitterActor], emitters: Array, shared: Shared) -> None:
        """`emitters` is the table of all records."""
        self._actors, self._emitters, self._shared = actors, emitters, shared
        self._members = np.array([actor.row for actor in actors], np.int64)
        self._names = [actor.name for actor in actors]
        self._sources = {name: number for number, name in enumerate(self._names)}
        self._with_trails = [actor for actor in actors if "trail" in actor.pool]
        self._with_poses = [actor for actor in actors if "pose" in actor.pool]
        self._has_sources = any(actor.settings.emits for actor in actors)
        alike = defaultdict[BatchKey, list[EmitterActor]](list)
        for actor in sorted(actors, key=lambda actor: actor.row):
            alike[actor.batch_key].append(actor)
        self._batches = {key: Batch(key, each, emitters, shared) for key, each in alike.items()}
        self._parents = [actor for actor in actors if actor.settings.children]

    def forget_spawners(self) -> None:
        vars(self).pop("_spawners", None)

    def step(self, tick: Tick, inherited: dict[str, list[Sites]], keeps_previous: bool) -> None:
        """`inherited` has the births that parents asked for, by emitter. These add their own."""
        of_births = self._spawn(tick, inherited)
        for actor in self._with_trails:
            actor.extend_trails(tick)
        for batch in self._batches.values():
            batch.move(tick, keeps_previous)
        for actor in self._with_poses:
            settling.settle(actor.pool, actor.pull, tick.length)
        for actor in self._with_trails:
            if actor.remains:
                actor.leave_trails(self._batches[actor.batch_key].dead_of(actor))
        for actor in self._parents:
            if not actor.pool.count:
                continue
            for child, sites in chain(of_births.get(actor, ()), self._offspring(actor, tick)):
                inherited.setdefault(child, []).append(sites)
        for batch in self._batches.values():
            batch.remove_dead()

    @cached_property
    def _spawners(self) -> Sequence[Spawner]:
        return [actor.spawner for actor in self._actors]

    def _spawn(
        self, tick: Tick, inherited: dict[str, list[Sites]]
    ) -> dict[EmitterActor, Offspring]:
        children = [
            self._actors[self._sources[name]] for name in inherited if name in self._sources
        ]
        if not self._has_sources:
            return {actor: actor.spawn(tick, inherited[actor.name]) for actor in children}
        for actor in children:
            actor.need_schedule()
        results, shared = np.empty(len(self._members), steady.RESULT), self._shared
        (born, undone), offspring = self._spawn_steadily(slice(None), tick, results), {}
        for number in np.flatnonzero(results["count"] < 0).tolist() if undone else ():
            actor = self._actors[number]
            if results["count"][number] == steady.NEEDS_ROOM:
                actor.pool.reserve(int(actor.settings.rate * tick.length) + 2)
                born += self._spawn_steadily(slice(number, number + 1), tick, results)[0]
            else:
                offspring[actor] = actor.spawn(tick, inherited.get(actor.name, []))
        if born:
            kept = tick._replace(sweeps=dict(tick.sweeps))  # So that a snapshot can be pickled.
            batch = steady.SteadyBirths(self._spawners, self._names, results, kept)
            shared.events.report("birth", self._sources, batch)
        return offspring

    def _spawn_steadily(self, some: slice, tick: Tick, results: Array) -> tuple[int, int]:
        members, sites = self._members[some], steady.site_space()
        return steady.spawn_steadily(
            self._emitters, members, tick.start, tick.end, results[some], *sites
        )

    def _offspring(self, actor: EmitterActor, tick: Tick) -> Iterator[tuple[str, Sites]]:
        emitter, stream, triggers = actor.settings, actor.spawner.stream, actor.settings.triggers
        batch = self._batches[actor.batch_key]
        deaths = events_of(actor, "death") if len(dead := batch.dead_of(actor)) else NO_EVENTS
        if len(deaths) and "death" in triggers:
            yield from offspring_of(emitter.children, stream, "death", deaths, tick.number)
        if "collision" in triggers:
            hits = events_of(actor, "collision")
            yield from offspring_of(emitter.children, stream, "collision", hits, tick.number)
        if "path" in triggers and (actor.is_rooted or not actor.forces.medium):
            yield from offspring_on_paths(emitter, stream, actor.pool, dead, deaths, tick)


def events_of(actor: EmitterActor, kind: EventKind) -> Array:
    return joined(each.events for each in actor.shared.events.read(kind, actor.name))
