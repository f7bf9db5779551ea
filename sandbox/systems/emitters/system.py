"""The system of all emitters."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from sandbox.appearance.drawing import Strand, needs_pose
from sandbox.appearance.items import FrameTime, RenderItem
from sandbox.colliders import batched, broad_phase, deformable, floors
from sandbox.colliders.plane import Plane
from sandbox.compute import buffers
from sandbox.compute.arrays import Array
from sandbox.compute.jit import Kernel
from sandbox.geometry import neighbours
from sandbox.maths import random
from sandbox.maths.bounds import STRONGEST, clamped_array
from sandbox.simulation.children import BodyChild, Child
from sandbox.simulation.clock import Tick
from sandbox.simulation.events import EventKind, Recorded, events_from, joined
from sandbox.simulation.shared import Shared
from sandbox.simulation.system import Retuning, System, Tables
from sandbox.systems.emitters import (
    ageing,
    batch,
    birth,
    burning,
    children,
    flying,
    gpu_step,
    placement,
    rendering,
    riding,
    sampling,
    settling,
    steady,
)
from sandbox.systems.emitters.actor import EmitterActor
from sandbox.systems.emitters.emitter import Emitter
from sandbox.systems.emitters.generation import Generation, events_of
from sandbox.systems.emitters.group import EmitterGroup
from sandbox.systems.emitters.hierarchy import generations
from sandbox.systems.emitters.killing import expire, find_killed
from sandbox.systems.emitters.offspring import offspring_of, offspring_on_paths
from sandbox.systems.emitters.particles import Particles
from sandbox.systems.emitters.records import EMITTER_DATA
from sandbox.systems.emitters.sites import Offspring, Sites


class EmitterSystem(System[EmitterActor]):
    section = "emitters"
    kinds = (Emitter,)
    handle = Particles

    def __init__(self, shared: Shared) -> None:
        super().__init__(shared)
        self._answered = 0  # How many of this step's reports children have answered.
        self.rearranged()

    def create(self, name: str, settings: Emitter) -> EmitterActor:
        actor = EmitterActor(name, settings, self.shared)
        actor.group = EmitterGroup(actor)
        actor.why_not_on_gpu = lambda: placement.why_not(actor, self.actors)
        return actor

    @classmethod
    def kernels_for(cls, scene: Tables) -> Iterator[Kernel[..., Any]]:
        emitters = scene.emitters.values()
        if not emitters:
            return
        kills = any(emitter.kill_below is not None for emitter in emitters)
        if scene.colliders or scene.bodies or kills:
            yield from (batched.resolve_lane, batched.resolve_batch, floors.rest_on_floors)
        yield from (*batch.KERNELS, birth.launch, birth.spawn_at, steady.spawn_steadily)
        yield from (buffers.compact, ageing.count_due, ageing.add_steps)
        if scene.gases or any(not each.uniform or each.region for each in scene.forces.values()):
            yield from (flying.fly_in_varying_field, sampling.look_ahead)
        if any(isinstance(emitter.draw, Strand) for emitter in emitters):
            yield sampling.look_ahead
        if any(needs_pose(look.draw) for emitter in emitters for look in emitter.looks):
            yield settling.settle_all
        if any(force.reads_id for force in scene.forces.values()):
            yield sampling.copy_ids
        yield from Plane.kernels * kills
        yield from broad_phase.kernels_for(len(scene.colliders))
        yield from deformable.KERNELS * bool(scene.bodies)
        if any(each.children for each in (*emitters, *scene.bodies.values())):
            yield from (children.choose, children.mark_paths)
        if any(emitter.flammable or emitter.is_thermal for emitter in emitters):
            yield from (neighbours.sort_into, neighbours.list_pairs)
        if any(getattr(force, "is_medium", False) for force in scene.forces.values()):
            yield find_killed

    def rearranged(self) -> None:
        self._edited: set[EmitterActor] = set()
        self._is_retuned, self._has_travelled = False, True
        self._revisions: tuple[int, int] | None = None  # Of the fields and the colliders.
        self._structure: dict[EmitterActor, object] = {}
        self._table = np.empty(0, EMITTER_DATA)
        self._on_gpu: list[EmitterActor] = []  # Parents first.
        self._flammable: list[EmitterActor] = []
        self._thermal: list[EmitterActor] = []
        self._riding: list[EmitterActor] = []

    def edited(self, actor: EmitterActor) -> None:
        self._edited.add(actor)

    def retune(self, changes: list[Retuning]) -> list[Retuning]:
        actors, self._is_retuned = self.actors, True
        return [
            (name, new, keys) for name, new, keys in changes if not actors[name].retune(new, keys)
        ]

    def reseeded(self) -> None:
        for actor in self.actors.values():
            actor.invalidate()
            self.edited(actor)

    def retimed(self) -> None:
        for actor in self.actors.values():
            actor.resume_ageing()

    def render_items(self, actor: EmitterActor, when: FrameTime) -> Iterator[RenderItem]:
        return rendering.render_items(actor, when)

    def prepare(self, tick: Tick) -> None:
        """Settle where each emitter runs, which mutual forces have to know."""
        if not self.actors:
            return
        self._update()
        for actor in self._sticking:
            actor.update_anchors(tick)
        self._place_all()
        for actor in self._riding:  # It may have jumped.
            riding.ride(actor, tick.start, tick)
        for actor in self._flammable if tick.number >= 0 else ():
            burning.burn(actor, tick)
        for actor in self._thermal if tick.number >= 0 else ():
            burning.melt(actor, tick)
            burning.quench(actor, tick)

    def integrate(self, tick: Tick) -> None:
        """Parents go first, so a child is born, and flies the rest of the step, in the same one."""
        if not self.actors:
            return
        if self._on_gpu and not self.shared.devices.gpu:  # It has failed since `prepare`.
            self._place_all()
        if self._pulled:
            self._sample_mutual_fields(tick)
        if tick.sweeps or self._has_travelled:
            self._write_sweeps(tick)
        inherited: dict[str, list[Sites]] = {}
        keeps_previous = tick.keeps_previous or bool(self.shared.groups.of_nodes)
        for generation in self._generations:
            generation.step(tick, inherited, keeps_previous)
        if self._on_gpu and not gpu_step.step(self._on_gpu, inherited, tick, self.shared):
            for actor in self._on_gpu:
                actor.move_to_cpu()
            for generation in self._generations_of(self._on_gpu):
                generation.step(tick, inherited, keeps_previous)
        self._answered = len(self.shared.events.reports)

    def _write_sweeps(self, tick: Tick) -> None:
        """Tell steady births of the emitters that are on their way, and that others are not."""
        table, ways, self._has_travelled = self._table, {}, bool(tick.sweeps)
        table["offset"] = table["velocity"] = 0
        for (section, name), sweep in tick.sweeps.items():
            if section != self.section:
                continue
            actor = self.actors[name]
            if actor.gpu or actor.settings.space == "local" or actor.settings.rate_per_metre:
                actor.need_schedule()
            else:
                ways[actor.row] = sweep
        if ways:
            rows, (offsets, steps) = [*ways], map(np.array, zip(*ways.values(), strict=True))
            table["offset"][rows] = offsets
            table["velocity"][rows] = offsets / -(steps[:, None] * tick.length)

    def place(self, actor: EmitterActor, extra: int) -> None:
        """Before one has `extra` births, move it to where the next step would."""
        if not self.shared.devices.gpu:
            return
        if placement.why_not(actor, self.actors, extra):
            actor.move_to_cpu()
        else:
            self._update()
            for member in placement.family_of([actor], self.actors):
                member.move_to_gpu()

    def collide(self, tick: Tick) -> None:
        for surface in self.shared.colliders.surfaces:
            for name, group in self.shared.groups.emitted.items():
                if name in self.actors and surface.meets(name) and (paths := group.paths()):
                    hits = deformable.deflect(paths, surface, tick.length)
                    if len(hits):
                        surface.take_hits(hits)
                        events = events_from(hits, *paths.identify(hits["first"]))
                        self.shared.events.report("collision", name, Recorded(events, tick.start))
                        if self.actors[name].settings.on_hit == "kill":
                            expire(self.actors[name].pool, hits["first"])

    def finish(self, tick: Tick) -> None:
        """Hits in grains or a fluid, and those of bodies, are known only now. Children follow."""
        solved, offspring = self._solved_groups(), Offspring()
        on_gpu = {name: group for name, group in solved.items() if self.actors[name].gpu}
        if on_gpu and gpu_step.meet_colliders(self.actors, on_gpu, tick, self.shared):
            solved = {}
        for name, group in solved.items():
            (actor := self.actors[name]).move_to_cpu()
            dead, deaths = group.kill_on_contact(tick)
            offspring += self._late_offspring(actor, dead, deaths, tick)
            actor.leave_trails(dead)
            actor.pool.remove(dead, self.shared.scheduler)
        for group in on_gpu.values():
            group.gpu_output = None
        offspring += self._offspring_of_bounces(tick)
        for name, wanted in self.shared.events.children.items():
            offspring += self._offspring_on(("collision", "tear", "burn"), name, wanted, tick)
        for actor in self._flammable:
            offspring += self._offspring_on(("burn",), actor.name, actor.settings.children, tick)
        for _, sites in offspring:
            sites.events["delay"] = 0
        self.give_births(offspring, tick.end)
        for actor in self._riding:
            riding.ride(actor, tick.end, tick)

    def give_births(self, waiting: Offspring, time: float) -> None:
        """At once, with all the births that those ask for."""
        while waiting:
            name, sites = waiting.pop(0)
            actor, shared = self.actors[name], self.shared
            if not (
                actor.gpu
                and self._is_on_gpu(actor)
                and gpu_step.give_births(self.actors, name, sites, time, shared)
            ):
                actor.move_to_cpu()
                waiting += actor.give_birth(sites, time)

    def _offspring_on(
        self, kinds: Iterable[EventKind], name: str, wanted: Sequence[Child | BodyChild], tick: Tick
    ) -> Iterator[tuple[str, Sites]]:
        stream = random.stream(self.shared.seed, name)
        for kind in kinds:
            found = joined(each.events for each in self.shared.events.read(kind, name))
            yield from offspring_of(wanted, stream, kind, found, tick.number)

    def _solved_groups(self) -> dict[str, EmitterGroup]:
        solved = self.shared.groups.solved
        groups = ((name, actor.group) for name, actor in self.actors.items() if name in solved)
        return {n: each for n, each in groups if isinstance(each, EmitterGroup)} if solved else {}

    def _is_on_gpu(self, actor: EmitterActor) -> bool:
        """With all its descendants, which an edit may have moved."""
        family = placement.family_of([actor], self.actors)
        return bool(self.shared.devices.gpu) and all(member.gpu for member in family)

    def _late_offspring(
        self, actor: EmitterActor, dead: Array, deaths: Array, tick: Tick
    ) -> Offspring:
        emitter, stream = actor.settings, actor.spawner.stream
        if not emitter.children:
            return []
        return [
            *offspring_of(emitter.children, stream ^ 2, "death", deaths, tick.number),
            *offspring_of(
                emitter.children, stream, "collision", events_of(actor, "collision"), tick.number
            ),
            *offspring_on_paths(emitter, stream, actor.pool, dead, deaths, tick),
        ]

    def _offspring_of_bounces(self, tick: Tick) -> Iterator[tuple[str, Sites]]:
        """Those off bodies, of emitters that flew their own step."""
        late = defaultdict[str, list[Array]](list)
        for kind, sources, reported in self.shared.events.reports[self._answered :]:
            for name, number in sources.items() if kind == "collision" else ():
                if name in self.actors and name not in self.shared.groups.solved:
                    late[name].append(reported.of(number))
        for name, hits in late.items():
            emitter, stream = self.actors[name].settings, self.actors[name].spawner.stream ^ 3
            yield from offspring_of(
                emitter.children, stream, "collision", joined(hits), tick.number
            )

    def _update(self) -> None:
        """Write the records that edits have outdated. Regroup only if some structure changed."""
        revisions = self.shared.fields.revision, self.shared.colliders.revision
        if revisions == self._revisions and not (self._edited or self._is_retuned):
            return
        if len(self._table) != len(self.actors):
            self._table = np.empty(len(self.actors), EMITTER_DATA)
            for row, actor in enumerate(self.actors.values()):
                actor.row = row
                actor.move_record(self._table[row : row + 1])
        suspects = self._edited if revisions == self._revisions else self.actors.values()
        changed = [each for each in suspects if each.update_record() or each not in self._structure]
        structure = {actor: _structure_of(actor) for actor in changed}
        self._revisions, self._edited = revisions, set()
        if any(self._structure.get(actor) != each for actor, each in structure.items()):
            self._structure |= structure
            self._regroup()
        elif changed or self._is_retuned:
            for generation in self._generations:
                generation.forget_spawners()
        self._is_retuned = False

    def _regroup(self) -> None:
        actors = self.actors.values()
        self._sticking = [actor for actor in actors if "anchor" in actor.pool]
        self._flammable = [actor for actor in actors if "burn" in actor.pool]
        self._thermal = [actor for actor in actors if actor.settings.is_thermal]
        self._riding = [actor for actor in actors if actor.settings.space == "local"]
        self._pulled = [
            actor for actor in actors if "acceleration" in actor.pool and actor not in self._on_gpu
        ]
        self._generations = self._generations_of({*actors} - {*self._on_gpu})
        order = chain.from_iterable(generations({actor.name: actor.settings for actor in actors}))
        self._parents_first = [self.actors[name] for name in order]

    def _generations_of(self, some: Collection[EmitterActor]) -> list[Generation]:
        levels = generations({name: actor.settings for name, actor in self.actors.items()})
        chosen = ([self.actors[n] for n in names if self.actors[n] in some] for names in levels)
        return [Generation(each, self._table, self.shared) for each in chosen if each]

    def _place_all(self) -> None:
        """Move each emitter to where it is to be stepped."""
        actors, devices = self.actors, self.shared.devices
        if not (devices.gpu or devices.message):
            return
        chosen = (actor for actor in actors.values() if not placement.why_not(actor, actors))
        wanted = set(placement.family_of(chosen, actors))
        if not wanted.isdisjoint(solved := placement.solved_among(actors)):
            wanted |= {*placement.family_of(solved, actors)}
        for actor in self._parents_first:
            if actor in wanted:
                actor.move_to_gpu()
        for actor in self._parents_first:
            if not (devices.gpu and actor in wanted):
                actor.move_to_cpu()
        if (on_gpu := [actor for actor in self._parents_first if actor.gpu]) != self._on_gpu:
            self._on_gpu = on_gpu
            self._regroup()

    def _sample_mutual_fields(self, tick: Tick) -> None:
        """Before any emitter moves, so that all see each other in the same places."""
        half = tick.length / 2
        places = {
            actor.name: actor.pool["position"] + actor.pool["velocity"].astype(float) * half
            for actor in self._pulled
        }
        found = self.shared.fields.accelerations(places, tick.start + half)
        for actor in self._pulled:
            pull = found.get(actor.name)
            actor.pool["acceleration"][:] = 0 if pull is None else clamped_array(pull, STRONGEST)


def _structure_of(actor: EmitterActor) -> object:
    """All that decides where an emitter is in the plan of a step."""
    names = [child.emitter for child in actor.settings.children]
    return (
        actor.batch_key,
        [*actor.pool.declared],
        actor.settings.emits,
        actor.settings.space,
        actor.settings.is_thermal,
        names,
    )
