"""A world's systems, kept in step with its scene. An edit reaches only the actors it changed."""

from collections.abc import Collection, Iterator, Mapping
from collections.abc import Set as AbstractSet
from functools import partial
from typing import Any, NamedTuple, TypeVar

from sandbox.compute.scheduler import Scheduler
from sandbox.scene.document import Scene, first_time, stored_footprint
from sandbox.scene.edits import Edit, Rename, Set
from sandbox.scene.refinement import Refinement
from sandbox.scene.thinning import Thinning
from sandbox.scene.tracks.posing import Poses, Rig
from sandbox.schema import paths
from sandbox.schema.objects import MOVING
from sandbox.simulation.clock import Clock, ObjectId
from sandbox.simulation.devices import DeviceChoice, Devices
from sandbox.simulation.energy import Energy
from sandbox.simulation.events import Report
from sandbox.simulation.loads import Impulses
from sandbox.simulation.shared import Shared
from sandbox.simulation.system import PHASES, Actor, System
from sandbox.systems.registry import SYSTEMS
from sandbox.world import spin_phases
from sandbox.world.budget import particle_budget
from sandbox.world.delays import Delays
from sandbox.world.instances import Instances, InstancesState

S = TypeVar("S", bound=System[Any])

_SECTIONS = ("forces", "colliders", "emitters", "bodies", "joints", "gases", "effects")


class Changes(NamedTuple):
    """How one section differs between two scenes."""

    names: Collection[str]  # Of the objects that are new or changed.
    is_rearranged: bool  # Its names, their order or their kinds differ.


class RuntimeState(NamedTuple):
    actors: Mapping[ObjectId, Any]
    systems: tuple[Any, ...]
    reports: tuple[Report, ...]
    tool_forces: tuple[Any, ...]
    delays: Delays
    budget: int
    refinement: float  # Its factor.
    impulses: Impulses
    spins: spin_phases.Phases
    instances: InstancesState


class Runtime:
    def __init__(self, scene: Scene, threads: int | None, device: DeviceChoice) -> None:
        self.shared = shared = Shared(Scheduler(threads), Devices(device))
        shared.clock = Clock(scene.simulation.step_rate, epoch=(0, first_time(scene)))
        self.systems = [system(shared) for system in SYSTEMS]
        # For each phase, the methods of the systems that take part in it.
        self.phases = {
            phase: [
                getattr(system, phase)
                for system in self.systems
                if getattr(type(system), phase) is not getattr(System, phase)
            ]
            for phase in PHASES
        }
        self.scene, self.delays, self._thinning = scene, Delays(), Thinning()
        self.poses = Poses(scene, shared.clock.time)
        self._refinement = Refinement()
        self._factor = scene.state.content.refinement if scene.state else 1.0
        self.instances = Instances()
        self.emitter_system = next(self.systems_of("emitters"))
        self._spins: spin_phases.Phases = {}
        self.budget = particle_budget(device)  # For a scene that scales down.
        self.has_used_budget = False  # A run then repeats only with the same one.
        self._configure(scene, {name: Changes(getattr(scene, name), True) for name in _SECTIONS})

    def system(self, kind: type[S]) -> S:
        return next(system for system in self.systems if isinstance(system, kind))

    def systems_of(self, *sections: str) -> Iterator[System[Any]]:
        return (system for system in self.systems if system.section in sections)

    def actors(self, *sections: str) -> dict[str, Actor[Any]]:
        return {name: a for each in self.systems_of(*sections) for name, a in each.actors.items()}

    def owner_of(self, section: str, name: str) -> System[Any] | None:
        for system in self.systems:
            if system.section == section and name in system.actors:
                return system
        return None

    def all_actors(self) -> Iterator[Actor[Any]]:
        return (actor for system in self.systems for actor in system.actors.values())

    def energy(self, name: str | None) -> Energy:
        parts = [part for system in self.systems for part in system.energy(name)]
        return Energy(sum(part.kinetic for part in parts), sum(part.potential for part in parts))

    def edit(self, edit: Edit, scene: Scene) -> None:
        """Take on the scene that an edit has made."""
        before, posed = self.scene, self.poses.scene
        changes = self._pose(scene, edit)
        touched = [(section, name) for section, each in changes.items() for name in each.names]
        self.delays = self.delays.after_edit(edit, touched, before, scene, self.shared.clock.time)
        if changed := changes.get("colliders"):
            both, time = (posed.colliders, self.poses.scene.colliders), self.shared.clock.time
            self._spins = spin_phases.after_edit(self._spins, edit, changed.names, *both, time)
        if isinstance(edit, Rename):
            self._rename(edit)
        self._configure(scene, changes)

    def update_effects(self) -> None:
        """Give the emitters of effects that were spawned, moved or stopped their new settings."""
        if self.instances.is_stale:
            self._update_effects(is_rearranged=False)

    def end_effects(self) -> None:
        """After a step: free the slots of some that have ended."""
        for slot in self.instances.due(self.shared.clock.steps):
            if not self.is_playing(slot):
                self.instances.end(slot)

    def is_playing(self, slot: str) -> bool:
        self.update_effects()
        actors: list[Any] = [*map(self.emitter, self.instances.prefabs[slot].emitters)]
        time = self.shared.clock.time
        emitters = (each.settings for each in actors)
        will_emit = (e.enabled and e.duration != 0 and not e.is_over(time) for e in emitters)
        return any(will_emit) or any(
            each.count or (each.remains and each.remains.count) for each in actors
        )

    def emitter(self, name: str) -> Actor[Any]:
        self.update_effects()
        actor: Actor[Any] = self.emitter_system.actors[name]
        return actor

    def blank_emitter(self, name: str, settings: Any) -> Actor[Any]:
        """One that is in no step, and so stays empty."""
        actor: Actor[Any] = self.emitter_system.create(name, settings)
        return actor

    def follow_tracks(self) -> None:
        """Give every tracked value that of the clock's time."""
        time = self.shared.clock.time
        self.shared.screen_share = partial(self.poses.screen_share, time)
        for section, rigs in self.poses.stepped.items():
            self.retune(section, [(rig, keys) for rig in rigs if (keys := rig.advance(time))])

    def retune(self, section: str, changed: list[tuple[Rig, AbstractSet[str]]]) -> None:
        """Take on the settings of some rigs, in which these keys have changed."""
        if not changed:
            return
        self.poses.have_changed()
        shared, left = self.shared, [(rig.name, rig.settings, keys) for rig, keys in changed]
        if self.delays.seconds or self._thinning.names or self._factor != 1:
            scaled = self._as_they_run(section, [name for name, _, _ in left])
            left = [(name, scaled[name], keys) for name, _, keys in left]
        for system in self.systems_of(section):
            left = system.retune(left)
        if section == "colliders":
            spun = {rig.name: rig.settings for rig, keys in changed if "spin" in keys}
            running, time = shared.colliders.of_scene, shared.clock.time
            self._spins = spin_phases.after_tracks(self._spins, running, spun, time)
        if left:
            failures = [*shared.fields.failures]  # The step has yet to raise them.
            self._configure(self.scene, {section: Changes([name for name, _, _ in left], False)})
            shared.fields.failures[:] = failures

    def fit_to_cpu(self) -> None:
        """Once the GPU has failed, a scene that scales down has to do so further."""
        if self.budget > (budget := particle_budget(DeviceChoice(self.shared.devices.name))):
            self.budget = budget
            self._configure(self.scene, {})

    def start_late(self, path: str) -> None:
        self.delays = self.delays.started(path, self.shared.clock.time)
        section, name = map(str, paths.parse(path))
        self._configure(self.scene, {section: Changes([name], False)})

    def save(self) -> RuntimeState:
        self.update_effects()
        actors = {
            (system.section, name): actor.save()
            for system in self.systems
            for name, actor in system.actors.items()
        }
        shared = self.shared
        reports, tool_forces = (*shared.events.reports,), shared.fields.tool_forces
        of_colliders = shared.colliders.impulses, self._spins
        own = actors, tuple(system.save() for system in self.systems)
        scale = self.budget, self._factor
        return RuntimeState(
            *own, reports, tool_forces, self.delays, *scale, *of_colliders, self.instances.save()
        )

    def restore(self, scene: Scene, state: RuntimeState) -> None:
        changes = self._pose(scene, None)
        spun = (("colliders", name) for name in (*self._spins, *state.spins))
        for section, name in (*self.delays.seconds, *state.delays.seconds, *spun):
            names, is_rearranged = changes.get(section, Changes((), False))
            changes[section] = Changes(
                {*names, name} & getattr(scene, section).keys(), is_rearranged
            )
        self.delays, self.budget, self._spins = state.delays, state.budget, state.spins
        self._factor = state.refinement
        self.instances.restore(state.instances)
        self._configure(scene, changes)
        for system, own in zip(self.systems, state.systems, strict=True):
            for name, actor in system.actors.items():
                actor.restore(state.actors[system.section, name])
                system.edited(actor)
            system.restore(own)
        self.shared.events.reports = [*state.reports]
        self.shared.colliders.impulses = state.impulses
        self.shared.fields.use_tool(state.tool_forces)
        self.shared.fields.failures.clear()

    def _pose(self, scene: Scene, edit: Edit | None) -> dict[str, Changes]:
        """Take on a scene's tracks. Returns how it differs from the last, as the two run."""
        before, self.poses = self.poses.scene, Poses(scene, self.shared.clock.time, self.poses)
        return _changes(before, self.poses.scene, edit)

    def _configure(self, scene: Scene, changes: Mapping[str, Changes]) -> None:
        before, self.scene, shared = self.scene, scene, self.shared
        shared.clock = shared.clock.at_rate(scene.simulation.step_rate)
        shared.seed, shared.screen_share = scene.seed, scene.camera.screen_share
        if self.poses:
            shared.screen_share = partial(self.poses.screen_share, shared.clock.time)
        self.has_used_budget |= scene.simulation.scale_down or scene.simulation.refine > 1
        given = scene, stored_footprint(scene), self.budget
        refinement = Refinement.of(*given)
        if shared.clock.time > 0:  # The particles that there are would swell or shrink.
            refinement = refinement._replace(factor=self._factor)
        scaling, self._factor = (Thinning.of(*given), refinement), refinement.factor
        shared.most_particles = partial(refinement.most_particles, stored_footprint(scene))
        if scaling != (self._thinning, self._refinement):
            self._thinning, self._refinement = scaling
            for section in ("forces", "emitters"):
                is_rearranged = section in changes and changes[section].is_rearranged
                changes = {**changes, section: Changes(getattr(scene, section), is_rearranged)}
        posed = self.poses.scene
        if "forces" in changes:
            shared.fields.configure(self.delays.applied(posed, "forces", scene.forces))
        if "bodies" in changes:
            shared.events.children = {n: b.children for n, b in posed.bodies.items() if b.children}
        if changed := changes.get("colliders"):
            shared.colliders.configure(spin_phases.applied(self._spins, posed.colliders), *changed)
        if "effects" in changes:
            self.instances.declare(self.delays.applied(posed, "effects", scene.effects))
        if self.instances.is_stale:
            self._update_effects("emitters" in changes and changes["emitters"].is_rearranged)
        for section, (names, is_rearranged) in changes.items():
            created = self._arrange(section) if is_rearranged else ()
            for name, settings in self._as_they_run(section, names).items():
                if name not in created and (system := self.owner_of(section, name)):
                    system.actors[name].configure(settings)
                    system.edited(system.actors[name])
        if scene.seed != before.seed:
            for system in self.systems:
                system.reseeded()
        if scene.simulation is not before.simulation and scene.simulation != before.simulation:
            for system in self.systems:
                system.retimed()

    def _update_effects(self, is_rearranged: bool) -> None:
        """`is_rearranged` promises that the emitters are about to be arranged anyway."""
        changed, restarted, has_others = self.instances.changes()
        system, forces = self.emitter_system, self.shared.fields.of_effects
        if has_others:
            forces.clear()
            forces.update(each for own in self.instances.in_order() for each in own.forces.items())
        known = [name for name in changed if name in system.actors]
        if has_others and not is_rearranged:
            self._arrange("emitters")
        for name in known:
            prefab, actor = changed[name], system.actors[name]
            forces[name] = prefab.forces[name]
            actor.configure(prefab.emitters[name])
            system.edited(actor)
        for name in filter(system.actors.__contains__, restarted):
            actor = system.actors[name]
            actor.restore(self.blank_emitter(name, actor.settings).save())

    def _as_they_run(self, section: str, names: Collection[str]) -> Mapping[str, Any]:
        delayed = self.delays.applied(self.poses.scene, section, names)
        objects = self._refinement.applied(section, delayed)
        return self._thinning.applied(objects) if section == "emitters" else objects

    def _arrange(self, section: str) -> set[str]:
        """Give each system the actors of its kinds, and return the names of the new ones."""
        objects = self._as_they_run(section, getattr(self.scene, section))
        if section == "emitters" and self.instances.prefabs:
            played = (each for own in self.instances.in_order() for each in own.emitters.items())
            objects = {**objects, **dict(played)}
        created = set()
        for system in self.systems_of(section):
            known, system.actors = system.actors, {}
            for name, settings in objects.items():
                if name in known and type(known[name].settings) is type(settings):
                    system.actors[name] = known.pop(name)
                elif isinstance(settings, system.kinds):
                    system.actors[name] = system.create(name, settings)
                    created.add(name)
            for name in known if section in MOVING else ():
                self.shared.events.rename(name, None)
            system.rearranged()
        actors = self.actors(*MOVING).items()
        groups = {name: actor.group for name, actor in actors if actor.group}
        self.shared.groups.arrange(groups, self.shared.fields.of_effects)
        return created

    def _rename(self, rename: Rename) -> None:
        section, old = map(str, paths.parse(rename.path))
        if old == rename.name:
            return
        if section != "effects":
            self._rename_actor(section, old, rename.name)
            return
        for name in self.instances.prefabs[old].emitters:
            self._rename_actor("emitters", name, rename.name + name.removeprefix(old))

    def _rename_actor(self, section: str, old: str, new: str) -> None:
        if system := self.owner_of(section, old):
            actor = system.actors[new] = system.actors.pop(old)
            actor.name = new
        if section in MOVING:
            self.shared.events.rename(old, new)


def _changes(before: Scene, after: Scene, edit: Edit | None) -> dict[str, Changes]:
    """By section. An edit leaves all that it did not touch as the same objects."""
    changes = {}
    for section in _SECTIONS:
        old, new = getattr(before, section), getattr(after, section)
        if old is new:
            continue
        keys = paths.parse(edit.path) if isinstance(edit, Set) else ()
        if is_one := len(keys) > 1 and keys[0] == section:
            names = [str(keys[1])]
        else:
            names = [n for n in new if (was := old.get(n)) is not new[n] and was != new[n]]
        is_retyped = any(type(old.get(name)) is not type(new[name]) for name in names)
        changes[section] = Changes(names, is_retyped or not (is_one or [*old] == [*new]))
    return changes
