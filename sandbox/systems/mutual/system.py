"""The system that works out the fields between particles. Their owners apply them."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.compute.jit import Kernel
from sandbox.forces.repulsion import Repulsion
from sandbox.simulation.clock import Tick
from sandbox.simulation.energy import Energy
from sandbox.simulation.fields import summed
from sandbox.simulation.groups import GroupState, split
from sandbox.simulation.shared import Shared
from sandbox.simulation.system import Actor, System, Tables
from sandbox.systems.mutual.flocking import Flocking
from sandbox.systems.mutual.inverse_square import (
    Coulomb,
    GraphRepulsion,
    Gravitation,
    InverseSquare,
)

Law = InverseSquare | Flocking
_States = Mapping[str, GroupState]
_ByForce = dict[str, dict[str, Array]]  # And then by group.


class _Evaluation(NamedTuple):
    law: InverseSquare
    points: Array
    strength: Array
    field: Array


class MutualSystem(System[Actor[Law]]):
    section = "forces"
    kinds = (Gravitation, Coulomb, Flocking)

    def __init__(self, shared: Shared) -> None:
        super().__init__(shared)
        shared.fields.sources.append(self)
        self._laws: dict[str, Law] = {}  # Those of this step.
        self._last: dict[str, _Evaluation] = {}

    def create(self, name: str, settings: Law) -> Actor[Law]:
        return Actor(name, settings, self.shared)

    @classmethod
    def kernels_for(cls, scene: Tables) -> Iterable[Kernel[..., Any]]:
        own = (force for body in scene.bodies.values() for force in body.own_forces())
        return GraphRepulsion.kernels if any(isinstance(f, Repulsion) for f in own) else ()

    def rearranged(self) -> None:
        self._last = {}

    def prepare(self, tick: Tick) -> None:
        self._laws = self._current_laws() if self.actors or self.shared.groups.of_nodes else {}
        if self._laws:
            self._states, self._start = self._gather(self._laws), tick.start
            self._steering = summed(self._flocks(self._laws, self._states, tick).values())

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
        for fields in self._fields(self._laws, states, places, time - self._start).values():
            parts.append({name: f[:3] / states[name].matter.mass for name, f in fields.items()})
        return summed(parts)

    def forces_on(self, name: str, time: float) -> dict[str, Array]:
        laws = self._current_laws()
        if name not in (states := self._gather(laws)):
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
        laws = self._current_laws()
        states = self._gather(laws)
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

    def _gather(self, laws: Mapping[str, Law]) -> dict[str, GroupState]:
        predators = {law.predator for law in laws.values() if isinstance(law, Flocking)}
        return {
            name: state
            for name, group in self.shared.groups.all.items()
            if name in predators or any(law.acts_on(name) for law in laws.values())
            if (state := group.state())
        }

    def _fields(
        self, laws: Mapping[str, Law], states: _States, places: Mapping[str, Array], ahead: float
    ) -> _ByForce:
        """(4, n) for each group at `places`: force in N, then potential energy in J."""
        found = {}
        for key, law in laws.items():
            asking = [name for name in places if law.acts_on(name)]
            if not (isinstance(law, InverseSquare) and asking):
                continue
            own = [states[name] for name in asking]
            others = [s for name, s in states.items() if name not in places and law.acts_on(name)]
            flown = (state.position + state.velocity * ahead for state in others)
            points = np.hstack([*(places[name] for name in asking), *flown])
            strength = np.concatenate([law.strength(state) for state in own + others])
            field = self._evaluate(
                key, law, points, strength, sum(s.position.shape[1] for s in own)
            )
            found[key] = dict(zip(asking, split(field, own), strict=True))
        return found

    def _evaluate(
        self, key: str, law: InverseSquare, points: Array, strength: Array, wanted: int
    ) -> Array:
        # Verlet's step begins by asking what the one before ended with.
        last = self._last.get(key)
        if not (
            last
            and last.law is law
            and last.field.shape[1] == wanted
            and np.array_equal(last.points, points)
            and np.array_equal(last.strength, strength)
        ):
            field = law.field(points, strength, wanted, self.shared.scheduler)
            last = self._last[key] = _Evaluation(law, points, strength, field)
        return last.field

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
