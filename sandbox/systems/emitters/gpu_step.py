"""The step of the emitters that are on the GPU, as one transaction.

It follows `Generation`, so particles get the same ids as on the CPU, and lie in the same order.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from sandbox.colliders.gpu import GpuColliders
from sandbox.colliders.resolver import Particle
from sandbox.compute.arrays import single
from sandbox.compute.gpu.buffers import GpuBuffers
from sandbox.compute.gpu.scan import index_set
from sandbox.simulation.clock import Tick
from sandbox.simulation.colliders import Filter
from sandbox.simulation.events import EventKind, Report
from sandbox.simulation.shared import Shared
from sandbox.systems.emitters import settling
from sandbox.systems.emitters.actor import EmitterActor
from sandbox.systems.emitters.children import PathRule
from sandbox.systems.emitters.gpu import contacts, moving, spawning
from sandbox.systems.emitters.gpu.children import Bounded, events_on_paths, sites_for
from sandbox.systems.emitters.gpu.events import GpuEvents, Slots, event_space
from sandbox.systems.emitters.gpu.sites import GpuSites, uploaded
from sandbox.systems.emitters.gpu.state import GpuState
from sandbox.systems.emitters.group import EmitterGroup
from sandbox.systems.emitters.killing import Rule
from sandbox.systems.emitters.offspring import rules_of
from sandbox.systems.emitters.placement import family_of
from sandbox.systems.emitters.schedule import steady_births
from sandbox.systems.emitters.sites import Sites
from sandbox.systems.emitters.source import scheduled_sites, sites_on_path

_Offspring = list[tuple[str, GpuSites]]


def step(
    actors: Sequence[EmitterActor],
    inherited: Mapping[str, list[Sites]],
    tick: Tick,
    shared: Shared,
) -> bool:
    """Parents come first. `inherited` is from those on the CPU. False if the GPU has failed."""
    drafts = _drafts_of(actors)
    with shared.devices.attempt() as device:
        _isolate(drafts.values())
        waiting = {name: draft.upload(inherited.get(name, ())) for name, draft in drafts.items()}
        for name, draft in drafts.items():
            with device.timed(draft.actor.timer):
                for child, sites in draft.step(tick, waiting[name]):
                    waiting[child].append(sites)
    return _commit(drafts.values(), shared)


def give_births(
    actors: Mapping[str, EmitterActor], name: str, sites: Sites, time: float, shared: Shared
) -> bool:
    """At once, with all the births that those ask for. False if the GPU has failed."""
    drafts = _drafts_of(family_of([actors[name]], actors))
    with shared.devices.attempt():
        _isolate(drafts.values())
        _give_all(drafts, [(name, each) for each in drafts[name].upload([sites])], time)
    return _commit(drafts.values(), shared)


def meet_colliders(
    actors: Mapping[str, EmitterActor],
    solved: Mapping[str, EmitterGroup],
    tick: Tick,
    shared: Shared,
) -> bool:
    """Report the hits and deaths of those that a solver has moved, and give their children birth.

    False if the GPU has failed.
    """
    drafts = _drafts_of(family_of([actors[name] for name in solved], actors))
    with shared.devices.attempt():
        _isolate(drafts.values())
        waiting = [each for name, own in solved.items() for each in drafts[name].meet(own, tick)]
        _give_all(drafts, waiting, tick.end)
    return _commit(drafts.values(), shared)


def _give_all(drafts: Mapping[str, "_Draft"], waiting: _Offspring, time: float) -> None:
    while waiting:
        name, each = waiting.pop(0)
        waiting += drafts[name].give_birth(each, time, None)


def _drafts_of(actors: Iterable[EmitterActor]) -> dict[str, "_Draft"]:
    """Before the transaction, as a wait within it would run the commands that it holds."""
    drafts = {actor.name: _Draft(actor) for actor in actors}
    for draft in drafts.values():
        draft.state.pool.limit_lead()
    return drafts


def _isolate(drafts: Collection["_Draft"]) -> None:
    """If the transaction has to wait after all, it works on copies, so that it can still fail."""
    if any(draft.reads_back for draft in drafts):
        for draft in drafts:
            draft.state.pool.count()  # A copy has no late read-backs to tighten its bound.
            draft.state = draft.state.copy()


def _commit(drafts: Iterable["_Draft"], shared: Shared) -> bool:
    if shared.devices.gpu is None:
        return False
    for draft in drafts:
        draft.actor.gpu, draft.actor.wait = draft.state, draft.wait
        shared.events.reports += draft.reports
    return True


class _InStep(NamedTuple):
    length: float  # s
    is_first: bool  # These are the step's first births.
    ceiling: int  # The pool's count stays within this.


class _Draft:
    """An emitter as a transaction changes it. Its actor is untouched until that has succeeded."""

    def __init__(self, actor: EmitterActor) -> None:
        assert actor.gpu
        self.actor, self.wait, self.reports = actor, actor.wait, list[Report]()
        self.state: GpuState = actor.gpu.successor()
        self._emitter = actor.settings
        # The first id of some births seeds their children's draws, and only the GPU knows it.
        self.reads_back = any(
            rule.is_random for _, rule in rules_of(self._emitter.children, 0, "birth", 0)
        )

    @property
    def _pool(self) -> GpuBuffers:
        return self.state.pool

    def upload(self, sites: Iterable[Sites]) -> list[GpuSites]:
        return [part for each in sites for part in uploaded(self._pool, each)]

    def step(self, tick: Tick, inherited: list[GpuSites]) -> _Offspring:
        pool, most, offspring = self._pool, self._emitter.max_particles, _Offspring()
        before = pool.bound
        for number, sites in enumerate(inherited + self._scheduled(tick)):
            offspring += self.give_birth(
                sites, tick.start, _InStep(tick.length, not number, before + most)
            )
        if pool.bound:
            offspring += self._move(tick)
        pool.bound = min(pool.bound, max(before, most))  # Those that gave up their room have died.
        pool.ask_for_count()
        return offspring

    def give_birth(self, sites: GpuSites, time: float, within: _InStep | None) -> _Offspring:
        emitter, pool, counters = self._emitter, self._pool, self.state.counters
        if not (emitter.enabled and sites.most):
            return []
        most, parts = emitter.max_particles, list[Bounded]()
        first_id = int(pool.device.read(counters)["born"]) if self.reads_back else 0
        for share in spawning.shares_of(pool, sites, most, not within or within.is_first):
            size = spawning.size_of(sites, share)
            if within and pool.bound + size > most:
                spawning.count_expiring(pool, counters, within.length)
            pool.make_room(size, within.ceiling if within else most)
            births = spawning.spawn(pool, counters, self.actor.spawner, sites, share, time)
            parts.append((births, size))
        return self._report("birth", parts, time, first_id)

    def meet(self, group: EmitterGroup, tick: Tick) -> _Offspring:
        pool, deadly, dead = (
            self._pool,
            self.actor.colliders(Filter.DEADLY),
            self.state.marks().dead,
        )
        device, deaths, hits = pool.device, list[Bounded](), list[Bounded]()
        assert group.gpu_output
        found, spans = group.gpu_output
        for page, span in zip(pool.pages(), spans, strict=False):  # A bound may have tightened.
            used, own = device.copy(page.alive), event_space(pool, page.bound)
            device.run(contacts.list_hit, used, span, found, single(group.softest_hit(tick)), own)
            hits.append((Slots(own, used), page.bound))
            if deadly:
                deadly.place(tick.start, tick.end, tick)
                colliders, events = (
                    GpuColliders(device, deadly.table, deadly.shapes),
                    event_space(pool, page.bound),
                )
                rule = Rule(self._emitter.radius, tick.length, pool.row("normal"))
                near = colliders.proximity(rule.radius, rule.step)
                given = (page.table, page.first), colliders.table, near, rule, dead, (events, own)
                device.run(contacts.kill, used, *given, links=colliders.links)
                deaths.append((Slots(events, used), page.bound))
        offspring = self._report("death", deaths, tick.start, tick.number)
        offspring += self._report("collision", hits, tick.start, tick.number)
        if deaths:
            pool.remove(index_set(device, dead))
        return offspring

    def _scheduled(self, tick: Tick) -> list[GpuSites]:
        actor, emitter = self.actor, self._emitter
        if not (emitter.enabled and emitter.emits):
            return []
        rate, until = emitter.steady_from(tick.start)
        begin, end = emitter.clock_at(tick.start), emitter.clock_at(tick.end)
        if end + 1e-6 >= until or emitter.motion or tick.sweeps:
            share = actor.shared.screen_share
            own, self.wait = scheduled_sites(actor.name, actor.spawner, tick, self.wait, share)
            return self.upload(own)
        # One site stands for all the births, however many there are.
        wait = self.wait
        count, self.wait = steady_births(rate, end - begin, wait)
        sites = self.upload([sites_on_path(emitter, tick.start, [0.0], [count])] if count else [])
        return [each._replace(rate=float(rate), wait=wait) for each in sites]

    def _move(self, tick: Tick) -> _Offspring:
        actor, pool, marks = self.actor, self._pool, self.state.marks()
        if (point := actor.trail_point(tick)) is not None:
            moving.extend_trails(pool, point)
        outcomes = moving.move(pool, self._motion(tick), marks)
        if "pose" in pool:
            settling.settle(pool, actor.pull, tick.length)
        deaths = [(each.deaths, each.page.bound) for each in outcomes]
        hits = [(each.hits, each.page.bound) for each in outcomes if each.hits]
        offspring = self._report("death", deaths, tick.start, tick.number)
        offspring += self._report("collision", hits, tick.start, tick.number)
        stream = actor.spawner.stream
        for child, rule in rules_of(self._emitter.children, stream, "path", tick.number):
            if child.rate:
                path = PathRule(stream ^ 1, child.rate, tick.length, pool.row("normal"))
                events = events_on_paths(pool, outcomes, path)
                offspring += [(child.emitter, s) for s in sites_for(pool.device, events, rule)]
        pool.remove(index_set(pool.device, marks.dead))
        return offspring

    def _motion(self, tick: Tick) -> moving.Motion:
        actor, emitter, pool = self.actor, self._emitter, self._pool
        varying, met = actor.batch_key
        field = moving.field_of(pool, actor.forces, tick.start, tick.length)
        colliders = None
        if met:
            met.place(tick.start, tick.end, tick)
            met.note_unmeasured(actor.name)
            colliders = GpuColliders(pool.device, met.table, met.shapes)
        return moving.Motion(
            tick.length,
            None if actor.is_rooted or actor.forces.medium else field,
            varying is not None,
            colliders,
            Particle(emitter.radius, emitter.bounciness, emitter.mass),
            tick.keeps_previous or "path" in emitter.triggers or bool(actor.forces.medium),
        )

    def _report(
        self, on: EventKind, parts: list[Bounded], time: float, occasion: int
    ) -> _Offspring:
        """Report events, and return the births that they ask for."""
        device, name = self._pool.device, self.actor.name
        self.reports.append(Report(on, {name: 0}, GpuEvents(device, [p for p, _ in parts], time)))
        return [
            (child.emitter, sites)
            for child, rule in rules_of(
                self._emitter.children, self.actor.spawner.stream, on, occasion
            )
            for sites in sites_for(device, parts, rule)
        ]
