"""A running scene."""

import math
import numbers
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sandbox.compute import particles
from sandbox.compute.scheduler import Scheduler
from sandbox.errors import SandboxError, suggest
from sandbox.forces.force import Force
from sandbox.scene.document import Scene
from sandbox.scene.edits import Add, Edit, Move, Remove, Rename, Set
from sandbox.schema import paths, tree
from sandbox.simulation.clock import Clock
from sandbox.simulation.energy import Energy
from sandbox.simulation.handles import Handles
from sandbox.systems.bodies.contacts.swarms import Swarm
from sandbox.systems.bodies.nodes import Nodes
from sandbox.systems.bodies.soft_body import SoftBody
from sandbox.systems.bodies.state import BodyState
from sandbox.systems.emitters.actor import EmitterActor, EmitterState, Surroundings
from sandbox.systems.emitters.particles import Particles
from sandbox.world import sweeps
from sandbox.world.actions import Action, Burst, Contents, Cut, Settle, Start, whole_number
from sandbox.world.delays import Delays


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
    emitters: Mapping[str, EmitterState]
    bodies: Mapping[str, BodyState]
    hand: tuple[Force, ...]
    sweeps: sweeps.Sweeps
    delays: Delays


class World:
    """Runs a scene. On one machine, the same scene and log give the same bits."""

    def __init__(self, scene: Scene, threads: int | None = None) -> None:
        """`threads` is how many to step with. None means one for each core."""
        if not isinstance(scene, Scene):
            raise SandboxError(f"expected a scene, such as load('fountain'), got {scene!r}")
        self._scheduler = Scheduler(threads)
        self._contents = Contents(self._scheduler)
        self._population, self._company = self._contents.population, self._contents.company
        self._interplay = self._contents.interplay
        self._log: tuple[Entry, ...] = ()
        self._watcher: Callable[[float], None] | None = None
        self._interpolating = False
        self._sweeps: sweeps.Sweeps = {}
        rate = scene.simulation.step_rate
        lead = max((e.prewarm - e.start for e in scene.emitters.values() if e.enabled), default=0)
        self._clock = Clock(rate, steps=-math.ceil(max(lead, 0) * rate))
        self._adopt(scene)
        self.step(-self._clock.steps)

    @property
    def scene(self) -> Scene:
        """The scene with every edit so far."""
        return self._scene

    @property
    def time(self) -> float:
        """Simulated seconds."""
        return self._clock.time

    @property
    def steps(self) -> int:
        return self._clock.steps

    @property
    def emitters(self) -> Mapping[str, Particles]:
        return Handles(lambda: self._population.systems, Particles)

    @property
    def bodies(self) -> Mapping[str, Nodes]:
        return Handles(lambda: self._company.systems, Nodes)

    @property
    def log(self) -> tuple[Entry, ...]:
        """Each edit and action, with its step. Applied at those steps, they repeat the run."""
        return self._log

    @property
    def messages(self) -> tuple[str, ...]:
        """A line for each body that has stopped, force that cannot keep up, or burst missed."""
        stopped = (system.message for system in self._company.systems.values() if system.message)
        return (*stopped, *self._interplay.messages, *self._contents.delays.messages(self._scene))

    def energy(self, name: str | None = None) -> Energy:
        """In joules, of the whole world or of one body or emitter."""
        systems: dict[str, EmitterActor | SoftBody] = {**self._population.systems}
        systems |= {
            key: s for key, s in self._company.systems.items() if s.body.enabled or key == name
        }
        if name is not None and name not in systems:
            advice = suggest(name, systems)
            raise SandboxError(f'energy: there is no body or emitter "{name}": {advice}')
        parts = [system.energy(self.time) for key, system in systems.items() if name in (None, key)]
        parts += [
            Energy(0, j) for key, j in self._interplay.potentials().items() if name in (None, key)
        ]
        return Energy(sum(part.kinetic for part in parts), sum(part.potential for part in parts))

    def step(self, count: int = 1) -> None:
        """Take whole fixed steps."""
        for _ in range(whole_number("step", count)):
            self._step(remember=False)

    def advance(self, seconds: float, budget: float = math.inf) -> int:
        """Take the steps that are due after `seconds` of wall time, and return how many.

        At most a quarter of a second is caught up. Steps that are still due after `budget`
        seconds of work are let go as well, so a heavy scene slows down rather than piles up.
        """
        if not isinstance(seconds, numbers.Real) or not seconds >= 0:
            raise SandboxError(f"advance: expected seconds from 0 up, got {seconds!r}")
        self._clock, due = self._clock.bank(float(seconds), self._scene.simulation.speed)
        deadline = perf_counter() + budget
        if due:
            self._pace_moves(due)
        for taken in range(1, due + 1):
            last = taken == due or perf_counter() > deadline
            self._step(remember=last)
            if last:
                return taken
        return 0

    def _step(self, remember: bool) -> None:
        """`remember` keeps positions from before the step, for a picture between the two."""
        tick, began = self._clock.next_tick(), perf_counter()
        if self._sweeps:
            self._pace_moves(1)
            tick, self._sweeps = tick._replace(sweeps=self._sweeps), sweeps.after_step(self._sweeps)
        self._interplay.begin(tick)
        self._population.step(tick, remember or bool(self._company.systems))
        jostled = self._interplay.jostle(tick)
        if tick.number >= 0 and self._company.systems:  # Only emitters are prewarmed.
            self._company.step(tick, list(self._swarms()), self._interplay, jostled)
        self._clock, self._interpolating = self._clock.ticked(), remember
        if self._watcher:
            self._watcher(perf_counter() - began)
        for net in self._net_forces:
            if failure := net.failure:
                net.failure = None
                raise failure

    def _pace_moves(self, steps: int) -> None:
        """What was moved since the last step arrives in so many. The log has to say so."""
        if all(sweep.steps for sweep in self._sweeps.values()):
            return
        self._sweeps, log = sweeps.paced(self._sweeps, steps), self._log
        first = bisect_left(log, self.steps, key=lambda entry: entry.step)
        paced = (Entry(step, sweeps.paced_edit(change, steps)) for step, change in log[first:])
        self._log = (*log[:first], *paced)

    def _swarms(self) -> Iterator[Swarm]:
        for name, system in self._population.systems.items():
            pool, emitter = system.state.pool, system.emitter
            if pool.count and not system.mover.rooted:
                matter = emitter.mass, emitter.radius, emitter.bounciness
                rows = particles.PREVIOUS, particles.ID
                yield Swarm(name, pool.table, *rows, pool.count, *matter, system.mover.bouncing)

    def set(self, path: str, value: Any, *, jump: bool = False) -> None:
        """Change one value, such as `emitters.spray.rate`, to what TOML would give.

        An emitter, a collider or a body's pins travel to a new `position` through the next step,
        or through all the steps of the next `advance`. With `jump` they are there at once.
        """
        self.apply((Move if sweeps.is_place(path) and not jump else Set)(path, value))

    def add(self, path: str, value: Mapping[str, Any]) -> None:
        """Add a thing, such as `forces.swirl`, from a table."""
        self.apply(Add(path, value))

    def remove(self, path: str) -> None:
        self.apply(Remove(path))

    def rename(self, path: str, name: str) -> None:
        self.apply(Rename(path, name))

    def burst(self, emitter: str, count: int) -> None:
        """Give birth to particles now."""
        self.apply(Burst(emitter, count))

    def cut(self, body: str, springs: ArrayLike) -> None:
        """Break springs now, by their rows in the body's `springs`."""
        self.apply(Cut(body, tuple(np.ravel(springs).tolist())))

    def settle(self, body: str) -> None:
        """Jump a network to where its forces balance."""
        self.apply(Settle(body))

    def apply(self, change: Edit | Action) -> None:
        """The one door: every change to a world comes through here, and is logged."""
        if isinstance(change, Set | Add):  # The caller may go on to change its list or table.
            change = replace(change, value=tree.plain(change.value))
        if isinstance(change, Action):
            change.perform(self._contents, self.time)
            if isinstance(change, Start):
                self._adopt(self._scene)
        else:
            self._edit(change)
        self._log += (Entry(self.steps, change),)

    def _edit(self, edit: Edit) -> None:
        before, scene, contents = self._scene, edit.applied_to(self._scene), self._contents
        self._sweeps = sweeps.after_edit(self._sweeps, edit, before, scene, self._company)
        contents.delays = contents.delays.after_edit(edit, before, scene, self.time)
        if isinstance(edit, Rename):
            self._carry_over(edit)
        self._adopt(scene)
        if not isinstance(edit, Rename):
            is_retimed = scene.simulation != before.simulation
            self._company.after_edit(before.bodies, is_retimed, self.time)
        # A body that was built anew has no way left to go.
        self._sweeps = {
            (section, name): sweep
            for (section, name), sweep in self._sweeps.items()
            if section != "bodies" or self._company.systems[name].state.age
        }

    def snapshot(self) -> Snapshot:
        emitters = {name: s.state.copy() for name, s in self._population.systems.items()}
        bodies = {name: body.state for name, body in self._company.systems.items()}
        return Snapshot(
            self._scene,
            self._clock,
            self.log,
            self._interpolating,
            emitters,
            bodies,
            self._contents.hand,
            self._sweeps,
            self._contents.delays,
        )

    def restore(self, mark: Snapshot) -> None:
        """Go back, or forward, to a snapshot. It can be restored any number of times."""
        if not isinstance(mark, Snapshot):
            raise SandboxError(f"restore: expected what snapshot() returned, got {mark!r}")
        for name, state in mark.emitters.items():
            system = self._population.systems.setdefault(name, EmitterActor(self._scheduler))
            system.state = state.copy()
        for name, body_state in mark.bodies.items():
            self._company.systems.setdefault(name, SoftBody()).state = body_state
        self._clock, self._log, self._interpolating = mark.clock, mark.log, mark.interpolating
        self._contents.hand, self._contents.delays = mark.hand, mark.delays
        self._sweeps = mark.sweeps
        self._adopt(mark.scene)

    def _adopt(self, scene: Scene) -> None:
        self._scene, self._clock = scene, self._clock.at_rate(scene.simulation.step_rate)
        delays = self._contents.delays
        forces = tuple(f.among(scene.forces) for f in delays.applied(scene, "forces").values())
        swept = [name for section, name in self._sweeps if section == "colliders"]
        around = Surroundings(scene.seed, forces, scene.colliders, scene.camera.screen_share, swept)
        self._population.configure(delays.applied(scene, "emitters"), around)
        self._company.configure(scene.bodies, forces, scene.colliders, self._clock.next_tick())
        self._interplay.configure(scene.forces)
        self._contents.lend(self._contents.hand)
        self._net_forces = self._contents.net_forces()

    def _carry_over(self, rename: Rename) -> None:
        section, old = paths.parse(rename.path)
        running: dict[Any, Any] = {
            "emitters": self._population.systems,
            "bodies": self._company.systems,
        }
        if section in running:
            running[section][rename.name] = running[section].pop(old)


def missed_in(world: World) -> list[str]:
    """The paths of the things that were added too late to play."""
    return [paths.text(thing) for thing in world._contents.delays.missed]


def watch(world: World, watcher: Callable[[float], None]) -> None:
    """Have `watcher` called after each step, with the seconds that the step took."""
    world._watcher = watcher


def bytes_of(world: World) -> int:
    """About how much memory a snapshot would hold."""
    states = [s.state.nbytes for s in world._population.systems.values()]
    states += [s.state.nbytes for s in world._company.systems.values()]
    return sum(states) + 2000 * (len(states) + 1) + 8 * len(world.log)
