"""The system that works out the fields between particles. Their owners apply them."""

from collections.abc import Container, Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.compute.gpu.pending import Timer
from sandbox.compute.jit import Kernel
from sandbox.forces.repulsion import Repulsion
from sandbox.simulation.clock import Tick
from sandbox.simulation.devices import Placement
from sandbox.simulation.energy import Energy
from sandbox.simulation.fields import summed
from sandbox.simulation.groups import GpuGroupState, GroupState, split
from sandbox.simulation.shared import Shared
from sandbox.simulation.system import Actor, System, Tables
from sandbox.systems.mutual import placement
from sandbox.systems.mutual.flocking import Flocking
from sandbox.systems.mutual.gpu.direct import direct_forces
from sandbox.systems.mutual.gpu.pulls import Pulls
from sandbox.systems.mutual.inverse_square import (
    FEW_WANTED,
    Coulomb,
    GraphRepulsion,
    Gravitation,
    InverseSquare,
)
from sandbox.systems.mutual.placement import Law

_States = Mapping[str, GroupState]
_ByForce = dict[str, dict[str, Array]]  # And then by group.


class _Evaluation(NamedTuple):
    law: InverseSquare
    points: Array
    strength: Array
    field: Array


class LawActor(Actor[Law]):
    def __init__(self, name: str, settings: Law, shared: Shared) -> None:
        super().__init__(name, settings, shared)
        self.timer = Timer()

    @property
    def placement(self) -> Placement:
        law, shared = self.settings, self.shared
        reason = shared.devices.why_not(0, 0)
        groups = {
            name: group for name, group in shared.groups.of_scene.items() if law.acts_on(name)
        }
        if not (reason or any(group.gpu_state() for group in groups.values())):
            states = {name: state for name, group in groups.items() if (state := group.state())}
            reason = placement.why_not(law, states, shared)
        return Placement("cpu", reason) if reason else Placement("gpu", seconds=self.timer.seconds)


class MutualSystem(System[LawActor]):
    """Groups on the GPU are given their accelerations in `prepare`. The others ask for theirs."""

    section = "forces"
    kinds = (Gravitation, Coulomb, Flocking)

    def __init__(self, shared: Shared) -> None:
        super().__init__(shared)
        shared.fields.sources.append(self)
        self._laws: dict[str, Law] = {}  # Those of this step.
        self._last: dict[tuple[str, bool], _Evaluation] = {}  # By the law, and if on the GPU.

    def create(self, name: str, settings: Law) -> LawActor:
        return LawActor(name, settings, self.shared)

    @classmethod
    def kernels_for(cls, scene: Tables) -> Iterable[Kernel[..., Any]]:
        own = (force for body in scene.bodies.values() for force in body.own_forces())
        return GraphRepulsion.kernels if any(isinstance(f, Repulsion) for f in own) else ()

    def rearranged(self) -> None:
        self._last = {}

    def prepare(self, tick: Tick) -> None:
        self._laws = self._current_laws() if self.actors or self.shared.groups.of_nodes else {}
        if not (laws := self._laws):
            return
        shared, names = self.shared, self._involved(laws)
        groups = ((name, shared.groups.all[name]) for name in names if shared.devices.gpu)
        on_gpu = {name: state for name, group in groups if (state := group.gpu_state())}
        on_cpu = self._gather(name for name in names if name not in on_gpu)
        served, steering = self._pull_on_gpu(on_gpu, on_cpu, tick)

        left = {key: law for key, law in laws.items() if key not in served}
        # A law that is left to the CPU has its groups read back.
        found = on_cpu | self._gather(name for name in self._involved(left) if name in on_gpu)
        self._states, self._start = {n: found[n] for n in names if n in found}, tick.start
        self._steering = summed([steering, *self._flocks(left, self._states, tick).values()])
        self._summed_on_gpu = {key for key, law in left.items() if self._suits_gpu(law)}

    def why_not_on_gpu(self, name: str, count: int) -> str:
        shared = self.shared
        for key, actor in self.actors.items():
            if shared.devices.gpu and (law := actor.settings).acts_on(name):
                most = sum(map(shared.most_particles, filter(law.acts_on, shared.groups.of_scene)))
                most += max(count - shared.most_particles(name), 0)  # A script's bursts.
                if reason := placement.obstacle(law, most, shared.devices.gpu):
                    return f"it feels {key}, and {reason}"
        return ""

    def couples(self, name: str) -> bool:
        laws = self._laws.values()
        return any(isinstance(law, InverseSquare) and law.acts_on(name) for law in laws)

    def accelerations(self, places: Mapping[str, Array], time: float) -> dict[str, Array]:
        """Groups that are not among `places` are taken to have flown straight on."""
        if not self._laws:
            return {}
        states = self._states
        places = {name: place for name, place in places.items() if name in states}
        parts = [{name: self._steering[name] for name in places if name in self._steering}]
        ahead = time - self._start
        for fields in self._fields(self._laws, states, places, ahead, self._summed_on_gpu).values():
            parts.append({name: f[:3] / states[name].matter.mass for name, f in fields.items()})
        return summed(parts)

    def forces_on(self, name: str, time: float) -> dict[str, Array]:
        laws = self._current_laws()
        if name not in (states := self._gather(self._involved(laws))):
            return {}
        fields = self._fields(laws, states, {name: states[name].position}, 0.0)
        flocks = self._flocks(laws, states, self.shared.clock.next_tick())
        return {key: each[name][:3] for key, each in fields.items()} | {
            key: each[name] * states[name].matter.mass
            for key, each in flocks.items()
            if name in each
        }

    def energy(self, name: str | None) -> Iterable[Energy]:
        """Each group has half of the potential that it shares with another."""
        if not (laws := self._current_laws()):
            return ()
        states = self._gather(self._involved(laws))
        fields = self._fields(laws, states, {n: s.position for n, s in states.items()}, 0.0)
        totals = summed(fields.values()).items()
        return (Energy(0, float(field[3].sum())) for key, field in totals if name in (None, key))

    def _current_laws(self) -> dict[str, Law]:
        laws = {name: each.settings for name, each in self.actors.items() if each.settings.enabled}
        for name, group in self.shared.groups.of_nodes.items():
            for force in group.own_forces():
                if isinstance(force, Repulsion):
                    laws[f"repulsion in {name}"] = _law_of(force, name)
        return laws

    def _involved(self, laws: Mapping[str, Law]) -> list[str]:
        predators = {law.predator for law in laws.values() if isinstance(law, Flocking)}
        return [
            name
            for name in self.shared.groups.of_scene
            if name in predators or any(law.acts_on(name) for law in laws.values())
        ]

    def _gather(self, names: Iterable[str]) -> dict[str, GroupState]:
        return {name: state for name in names if (state := self.shared.groups.all[name].state())}

    def _pull_on_gpu(
        self, on_gpu: Mapping[str, GpuGroupState], on_cpu: _States, tick: Tick
    ) -> tuple[set[str], dict[str, Array]]:
        """Returns the laws that leave the CPU nothing to do, and the steering of birds there."""
        devices = self.shared.devices
        laws = {key: law for key, law in self._laws.items() if any(map(law.acts_on, on_gpu))}
        if not laws:
            return set(), {}
        with devices.attempt() as device:
            pulls = Pulls(device, on_gpu, on_cpu, tick)
            for key, law in laws.items():
                with device.timed(self.actors[key].timer):
                    pulls.add(law)
            for name in filter(pulls.by_group.__contains__, on_gpu):
                self.shared.groups.all[name].take_accelerations(pulls.by_group[name])
        if not devices.gpu:
            return set(), {}
        birds = ((name, pages[0]) for name, pages in pulls.by_group.items() if name in on_cpu)
        return {
            key
            for key, law in laws.items()
            if isinstance(law, Flocking) or not any(map(law.acts_on, on_cpu))
        }, {name: device.read(pull)[:3].astype(float) for name, pull in birds}

    def _suits_gpu(self, law: Law) -> bool:
        if not self.shared.devices.gpu:
            return False
        states = {name: state for name, state in self._states.items() if law.acts_on(name)}
        return not placement.why_not(law, states, self.shared)

    def _fields(
        self,
        laws: Mapping[str, Law],
        states: _States,
        places: Mapping[str, Array],
        ahead: float,
        on_gpu: Container[str] = (),
    ) -> _ByForce:
        """For each group at `places`, (4, n): force in N, then potential energy in J.

        The laws that are `on_gpu` may give only the force.
        """
        found = {}
        for key, law in laws.items():
            asking = [name for name in places if law.acts_on(name)]
            if not (isinstance(law, InverseSquare) and asking):
                continue
            own = [states[name] for name in asking]
            others = [s for name, s in states.items() if name not in places and law.acts_on(name)]
            flown = (state.position + state.velocity * ahead for state in others)
            points = np.hstack([*(places[name] for name in asking), *flown])
            strength = np.concatenate([s.each(law.strength(s.matter)) for s in own + others])
            wanted = sum(state.position.shape[1] for state in own)
            uses_gpu = key in on_gpu and wanted >= FEW_WANTED
            field = self._evaluate(key, law, points, strength, wanted, uses_gpu)
            found[key] = dict(zip(asking, split(field, own), strict=True))
        return found

    def _evaluate(
        self,
        key: str,
        law: InverseSquare,
        points: Array,
        strength: Array,
        wanted: int,
        on_gpu: bool,
    ) -> Array:
        # Verlet's step begins by asking what the one before ended with.
        last = self._last.get((key, on_gpu))
        if not (
            last
            and last.law is law
            and last.field.shape[1] == wanted
            and np.array_equal(last.points, points)
            and np.array_equal(last.strength, strength)
        ):
            field = self._sum_on_gpu(key, law, points, strength, wanted) if on_gpu else None
            if field is None:
                field = law.field(points, strength, wanted, self.shared.scheduler)
            last = self._last[key, on_gpu] = _Evaluation(law, points, strength, field)
        return last.field

    def _sum_on_gpu(
        self, key: str, law: InverseSquare, points: Array, strength: Array, wanted: int
    ) -> Array | None:
        """None if the GPU has failed."""
        if (devices := self.shared.devices).gpu:
            timer = self.actors[key].timer if key in self.actors else Timer()
            with devices.attempt() as device, device.timed(timer):
                return direct_forces(device, law, points, strength, wanted)
        return None

    def _flocks(self, laws: Mapping[str, Law], states: _States, tick: Tick) -> _ByForce:
        """Accelerations, (3, n)."""
        found = {}
        for key, law in laws.items():
            if isinstance(law, Flocking) and (names := [n for n in states if law.acts_on(n)]):
                flock, predator = [states[name] for name in names], states.get(law.predator or "")
                for state in flock:
                    state.colliders.place(tick.start, tick.end, tick)
                pulls = law.pulls(flock, predator, tick.start, self.shared.scheduler)
                found[key] = dict(zip(names, pulls, strict=True))
        return found


@lru_cache(maxsize=1024)
def _law_of(force: Repulsion, name: str) -> GraphRepulsion:
    return GraphRepulsion(constant=force.strength, softening=force.softening, targets=(name,))
