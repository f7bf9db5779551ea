"""A running scene."""

import math
import numbers
import weakref
from bisect import bisect_left
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sandbox.compute.arrays import Array
from sandbox.errors import SandboxError, suggest
from sandbox.limits import MEGABYTE
from sandbox.scene.document import Scene
from sandbox.scene.edits import Add, Edit, Move, Remove, Rename, Set
from sandbox.schema import paths, tree
from sandbox.simulation.actions import Action, vector_of, whole_number
from sandbox.simulation.clock import Clock, Tick
from sandbox.simulation.devices import Devices
from sandbox.simulation.energy import Energy
from sandbox.simulation.handles import Handles
from sandbox.simulation.loads import Load
from sandbox.systems.registry import Air, Burst, Cut, JointStates, Particles, Settle
from sandbox.world import gyration, stroboscope, sweeps
from sandbox.world.devices import AnyDevice, choose_device
from sandbox.world.measures.sampler import Sampler, SamplerState
from sandbox.world.measures.series import Samples, Series
from sandbox.world.runtime import Runtime, RuntimeState
from sandbox.world.spawning import SpawnedEffect, spawning
from sandbox.world.standing import take_state

_MOST_KEPT = 32 * MEGABYTE
# By the id of a scene, for as long as that lives, and by the device, which rounds in its own way.
_prewarmed: dict[object, RuntimeState] = {}


class Entry(NamedTuple):
    step: int  # How many steps had been taken.
    change: Edit | Action


@dataclass(frozen=True, eq=False, repr=False)
class Snapshot:
    """A world at one moment, with its scene and its log. Only `World.restore` reads it."""

    scene: Scene
    clock: Clock
    log: tuple[Entry, ...]
    interpolating: bool
    sweeps: sweeps.Sweeps
    state: RuntimeState
    measures: SamplerState
    flashes: stroboscope.Flashes


class World:
    """Runs a scene. On one machine, the same scene and log give the same bits."""

    def __init__(self, scene: Scene, threads: int | None = None, device: AnyDevice = "cpu") -> None:
        """`threads` is how many to step with. None means one for each core.

        `device` is "cpu", "gpu" or "auto", or a ModernGL context of yours whose GPU to step on.
        """
        if not isinstance(scene, Scene):
            raise SandboxError(f"expected a scene, such as load('fountain'), got {scene!r}")
        self._runtime = Runtime(scene, threads, choose_device(device))
        self._shared, self._sampler = self._runtime.shared, Sampler(self._runtime)
        self._log: tuple[Entry, ...] = ()
        self._recent: list[Entry] = []  # The log's end. Adding to a tuple would copy all of it.
        self._watcher: Callable[[float], None] | None = None
        self._interpolating = False
        self._sweeps: sweeps.Sweeps = {}
        self._flashes: stroboscope.Flashes = ()
        prewarm = max((actor.prewarm for actor in self._runtime.all_actors()), default=0.0)
        self._misfits = take_state(self._runtime, scene.state.content) if scene.state else []
        if prewarm > 0 and not scene.state:
            self._prewarm(math.ceil(prewarm * scene.simulation.step_rate))

    def _prewarm(self, steps: int) -> None:
        """Run up to time 0. A later world of the same scene, as at a reset, takes a copy."""
        scene, runtime = self.scene, self._runtime
        key = id(scene), self._shared.devices.name, self._shared.devices.gpu
        if state := _prewarmed.get(key):
            runtime.restore(scene, state)
            return
        self._shared.clock = replace(self._shared.clock, steps=-steps)
        self.step(steps)
        if bytes_of(self) <= _MOST_KEPT:
            _prewarmed[key] = runtime.save()
            weakref.finalize(scene, _prewarmed.pop, key, None)

    @property
    def scene(self) -> Scene:
        """The scene with every edit so far."""
        return self._runtime.scene

    @property
    def time(self) -> float:
        """Simulated seconds."""
        return self._shared.clock.time

    @property
    def steps(self) -> int:
        return self._shared.clock.steps

    @property
    def emitters(self) -> Mapping[str, Particles]:
        return self._handles("emitters")

    @property
    def bodies(self) -> Mapping[str, Any]:
        """A soft body's `Nodes`, a rigid body's `Pieces`, `TreeNodes`, or walkers' `People`."""
        return self._handles("bodies")

    @property
    def joints(self) -> Mapping[str, JointStates]:
        return self._handles("joints")

    @property
    def gases(self) -> Mapping[str, Air]:
        return self._handles("gases")

    @property
    def colliders(self) -> Mapping[str, Load]:
        colliders = self._shared.colliders

        def load(name: str) -> Load:
            if name not in colliders.of_scene:
                raise KeyError(name)
            return Load(name, lambda: colliders.impulses if name in colliders.of_scene else None)

        return Handles(lambda: colliders.of_scene, load)

    @property
    def measures(self) -> Mapping[str, Samples]:
        sampler = self._sampler
        return Handles(lambda: sampler.series, lambda name: Samples(lambda: sampler.series, name))

    @property
    def log(self) -> tuple[Entry, ...]:
        """Each edit and action, with its step. Applied at those steps, they repeat the run."""
        if self._recent:
            self._log, self._recent = (*self._log, *self._recent), []
        return self._log

    @property
    def messages(self) -> tuple[str, ...]:
        """A line for each body that has stopped, force that cannot keep up, or burst missed.

        There is one too if the GPU has failed, or a body lacks a texture or the substeps to bend.
        """
        of_actors = [actor.message for actor in self._runtime.all_actors()]
        of_actors += (system.message for system in self._runtime.systems)
        of_actors += self._sampler.messages()
        of_actors += self._misfits
        of_actors += gyration.messages(self.scene, self._runtime.all_actors())
        lines = *of_actors, *self._runtime.delays.messages(self.scene), self._shared.devices.message
        return tuple(filter(None, lines))

    def energy(self, name: str | None = None) -> Energy:
        """In joules, of the whole world or of one body or emitter."""
        if name is not None and name not in (known := self._runtime.actors("emitters", "bodies")):
            advice = suggest(name, known)
            raise SandboxError(f'energy: there is no body or emitter "{name}": {advice}')
        return self._runtime.energy(name)

    def step(self, count: int = 1) -> None:
        """Take whole fixed steps."""
        for _ in range(whole_number("step", count)):
            self._step(keeps_previous=False)

    def advance(self, seconds: float, budget: float = math.inf) -> int:
        """Take the steps that are due after `seconds` of wall time, and return how many.

        At most a quarter of a second is caught up. Steps that are still due after `budget`
        seconds of work are let go as well, so a heavy scene slows down rather than piles up.
        """
        if not isinstance(seconds, numbers.Real) or not seconds >= 0:
            raise SandboxError(f"advance: expected seconds from 0 up, got {seconds!r}")
        shared = self._shared
        shared.clock, due = shared.clock.bank(float(seconds), self.scene.simulation.speed)
        deadline = perf_counter() + budget
        if due:
            self._assign_move_steps(due)
        for taken in range(1, due + 1):
            queued = (taken - 1) * shared.devices.timer.seconds  # A GPU's steps return at once.
            last = taken == due or perf_counter() > deadline or queued > budget
            self._step(keeps_previous=last)
            if last:
                return taken
        return 0

    def _step(self, keeps_previous: bool) -> None:
        """`keeps_previous` keeps positions from before the step, for a picture between the two."""
        shared, began = self._shared, perf_counter()
        self._runtime.update_effects()
        tick = self._next_tick(keeps_previous)
        if shared.devices.message:
            self._runtime.fit_to_cpu()
        if is_measured := self._sampler.series and tick.number >= 0:  # A prewarm is not.
            self._sampler.before_step()
        self._flashes = stroboscope.before_step(self._flashes, self._runtime)
        shared.begin_step()
        with shared.devices.timed():
            for phase, methods in self._runtime.phases.items():
                for method in methods:
                    method(tick)
                if phase == "publish":
                    shared.colliders.end_publishing()
        shared.clock, self._interpolating = shared.clock.ticked(), keeps_previous
        self._runtime.end_effects()
        if self._runtime.poses:
            self._runtime.follow_tracks()
        if is_measured:
            self._sampler.after_step()
        if self._watcher:
            self._watcher(max(perf_counter() - began, shared.devices.timer.seconds))
        if shared.fields.failures:
            raise shared.fields.failures.pop()

    def _next_tick(self, keeps_previous: bool) -> Tick:
        tick = self._shared.clock.next_tick(keeps_previous)
        if self._sweeps:
            self._assign_move_steps(1)
        if self._runtime.poses.placed:
            self._sweeps = sweeps.along_tracks(self._sweeps, tick, self._runtime)
        if self._sweeps:
            tick = tick._replace(sweeps=sweeps.for_systems(self._sweeps, self._runtime))
            self._sweeps = sweeps.after_step(self._sweeps)
        return tick

    def _assign_move_steps(self, steps: int) -> None:
        """What was moved since the last step arrives in so many. The log has to say so."""
        if all(sweep.steps for sweep in self._sweeps.values()):
            return
        self._sweeps = sweeps.with_steps(self._sweeps, steps)
        if self._log and self._log[-1].step == self.steps:
            first = bisect_left(self._log, self.steps, key=lambda entry: entry.step)
            self._log, self._recent = self._log[:first], [*self._log[first:], *self._recent]
        first = bisect_left(self._recent, self.steps, key=lambda entry: entry.step)
        self._recent[first:] = (
            Entry(step, sweeps.edit_with_steps(change, steps))
            for step, change in self._recent[first:]
        )

    def _handles(self, section: str) -> Handles[Any]:
        runtime = self._runtime

        def handle(name: str) -> Any:
            if (system := runtime.owner_of(section, name)) is None:
                raise KeyError(name)
            return system.handle(lambda: system.actors, name)

        return Handles(lambda: getattr(runtime.scene, section), handle)

    def set(self, path: str, value: Any, *, jump: bool = False) -> None:
        """Change one value, such as `emitters.spray.rate`, to what TOML would give.

        An emitter, a collider or a body's pins travel to a new `position` through the next step,
        or through all the steps of the next `advance`. With `jump` they are there at once.
        """
        travels = sweeps.is_place(self.scene, path) and not jump
        self._apply((Move if travels else Set)(path, tree.plain(value)))

    def add(self, path: str, value: Mapping[str, Any]) -> None:
        """Add a thing, such as `forces.swirl`, from a table."""
        self.apply(Add(path, value))

    def remove(self, path: str) -> None:
        self.apply(Remove(path))

    def rename(self, path: str, name: str) -> None:
        self.apply(Rename(path, name))

    def burst(
        self,
        emitter: str,
        count: int,
        position: ArrayLike | None = None,
        direction: ArrayLike | None = None,
    ) -> None:
        """Give birth to particles now. What is given replaces the emitter's own, for these."""
        place = None if position is None else vector_of("burst: position", position)
        aim = None if direction is None else vector_of("burst: direction", direction)
        if aim and max(map(abs, aim)) < 1e-30:
            raise SandboxError("burst: a direction cannot be (0, 0, 0)")
        self.apply(Burst(emitter, count, place, aim))

    def spawn(
        self,
        scene: Scene,
        position: ArrayLike = (0, 0, 0),
        rotation: ArrayLike = (0, 0, 0),
        scale: float = 1,
    ) -> SpawnedEffect:
        """Play another scene's emitters and forces from now on, among this world's colliders."""
        self._apply(spawning(scene, position, rotation, scale))
        return SpawnedEffect(self._runtime, self._apply, self._runtime.instances.spawned - 1)

    def cut(self, body: str, springs: ArrayLike) -> None:
        """Break springs now, by their rows in the body's `springs`."""
        self.apply(Cut(body, tuple(np.ravel(springs).tolist())))

    def settle(self, body: str) -> None:
        """Jump a network to where its forces balance."""
        self.apply(Settle(body))

    def apply(self, change: Edit | Action) -> None:
        """Every change to a world comes through here, and is logged."""
        if isinstance(change, Set | Add):  # The caller may go on to change its list or table.
            change = replace(change, value=tree.plain(change.value))
        self._apply(change)

    def _apply(self, change: Edit | Action) -> None:
        runtime = self._runtime
        if isinstance(change, Action):
            travelling = sweeps.after_action(self._sweeps, change, runtime)
            change.perform(runtime)
            self._sweeps = travelling
        else:
            before, scene = runtime.scene, change.applied_to(runtime.scene)
            travelling = sweeps.after_edit(self._sweeps, change, scene, runtime)
            runtime.edit(change, scene)
            self._sampler.edited(change, before)
            self._sweeps = sweeps.still_travelling(travelling, change, runtime)
        self._recent.append(Entry(self.steps, change))

    def snapshot(self) -> Snapshot:
        clock, states = (
            self._shared.clock,
            (self._runtime.save(), self._sampler.save(), self._flashes),
        )
        return Snapshot(self.scene, clock, self.log, self._interpolating, self._sweeps, *states)

    def restore(self, mark: Snapshot) -> None:
        """Go back, or forward, to a snapshot. It can be restored any number of times."""
        if not isinstance(mark, Snapshot):
            raise SandboxError(f"restore: expected what snapshot() returned, got {mark!r}")
        self._shared.clock, self._interpolating = mark.clock, mark.interpolating
        self._log, self._recent, self._sweeps = mark.log, [], mark.sweeps
        self._runtime.restore(mark.scene, mark.state)
        self._sampler.restore(mark.measures)
        self._flashes = mark.flashes


def runtime_of(world: World) -> Runtime:
    """For the editor, whose tools work on particular kinds of actor."""
    return world._runtime


def particles_of(world: World) -> dict[str, Particles]:
    """`world.emitters`, and then those of its effects, as `EFFECT/EMITTER`."""
    world._runtime.update_effects()
    system: Any = world._runtime.emitter_system
    return {name: system.handle(lambda: system.actors, name) for name in system.actors}


def series_of(world: World) -> Mapping[str, Series]:
    """For plots and files, which want only the latest of each measure's samples."""
    return world._sampler.series


def ghost_places(world: World) -> Array:
    """(n, 3), m: the centres of the stroboscope's ghosts."""
    ghosts = (ghost for flash in world._flashes for ghost in flash.ghosts.values())
    return np.concatenate([np.zeros((0, 3)), *(ghost.centres for ghost in ghosts)])


def devices_of(world: World) -> Devices:
    return world._shared.devices


def changes_made(world: World) -> int:
    """The length of its log, without the cost of joining that."""
    return len(world._log) + len(world._recent)


def missed_in(world: World) -> list[str]:
    """The paths of the objects that were added too late to play."""
    return [paths.text(key) for key in world._runtime.delays.missed]


def watch(world: World, watcher: Callable[[float], None]) -> None:
    """Have `watcher` called after each step, with the seconds that the step took."""
    world._watcher = watcher


def bytes_of(world: World) -> int:
    """About how much memory a snapshot would hold."""
    sizes = [actor.nbytes for actor in world._runtime.all_actors()]
    own = sum(system.nbytes for system in world._runtime.systems)
    own += stroboscope.bytes_in(world._flashes)
    events = sum(report.batch.nbytes for report in world._shared.events.reports)
    return sum(sizes) + own + events + 2000 * (len(sizes) + 1) + 8 * len(world.log)
