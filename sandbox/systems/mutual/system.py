"""A world's mutual forces at work."""

from collections.abc import Iterable, Mapping

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.compute.scheduler import Scheduler
from sandbox.forces.force import Force, Matter, Mutual
from sandbox.maths.bounds import FASTEST, FURTHEST, STRONGEST, clamped_array
from sandbox.schema.values import bounds
from sandbox.simulation.clock import Tick
from sandbox.systems.bodies.kinds.graph import Graph
from sandbox.systems.bodies.system import BodySystem
from sandbox.systems.emitters.system import EmitterSystem
from sandbox.systems.mutual.flocking import Flocking
from sandbox.systems.mutual.inverse_square import InverseSquare, Repulsion
from sandbox.systems.mutual.medium import Crowding, Jostler
from sandbox.systems.mutual.members import Member, split

_THINNED = '"{}" has thousands of particles in one place, and uses only some pairs of them.'


class MutualSystem:
    def __init__(
        self, population: EmitterSystem, company: BodySystem, scheduler: Scheduler
    ) -> None:
        self._population, self._company, self._scheduler = population, company, scheduler
        self.messages: list[str] = []
        self._forces: dict[str, Mutual] = {}

    def configure(self, forces: Mapping[str, Force]) -> None:
        self._forces = {
            name: f for name, f in forces.items() if isinstance(f, Mutual) and f.enabled
        }
        for name, system in self._company.systems.items():
            if isinstance(graph := system.body, Graph):
                self._forces[f"repulsion in {name}"] = Repulsion(
                    constant=graph.repulsion, softening=graph.length / 4, targets=(name,)
                )
        self._last: dict[str, tuple[Array, Array, Array]] = {}
        self.messages = []

    def begin(self, tick: Tick) -> None:
        """Before anything moves: note where all are, and tell emitters what pulls on them."""
        if not self._forces:
            return
        self._members, self._start = self._gather(), tick.start
        self._steering = _summed(self._flocks(self._members, tick.start).values())
        emitted = {n: m for n, m in self._members.items() if n in self._population.systems}
        half = tick.length / 2
        pulls = self.pulls(
            {n: m.position + m.velocity * half for n, m in emitted.items()}, tick.start + half
        )
        for name, system in self._population.systems.items():
            if "pull" in (pool := system.state.pool):
                pool["pull"][:] = clamped_array(pulls[name], STRONGEST) if name in pulls else 0

    def links(self, name: str) -> bool:
        return any(isinstance(f, InverseSquare) and f.acts_on(name) for f in self._forces.values())

    def pulls(self, places: Mapping[str, Array], time: float) -> dict[str, Array]:
        """Accelerations, (3, n), of members at `places`. The others have flown straight on."""
        if not self._forces:
            return {}
        places = {name: place for name, place in places.items() if name in self._members}
        steering = {name: self._steering[name] for name in places if name in self._steering}
        fields = self._fields(self._members, places, time - self._start).values()
        return _summed(
            [
                steering,
                *(
                    {n: f[:3] / self._members[n].matter.mass for n, f in each.items()}
                    for each in fields
                ),
            ]
        )

    def jostle(self, tick: Tick) -> set[str]:
        """Take the step of grains and fluid. Returns the members that it moved."""
        moved, self.messages = set[str](), []
        for key, force in self._forces.items():
            if not isinstance(force, Crowding):
                continue
            names = [
                n
                for n in (*self._population.systems, *self._company.systems)
                if force.acts_on(n) and n not in moved
            ]
            jostlers = {name: found for name in names if (found := self._jostler(name, tick))}
            if not jostlers:
                continue
            states, is_thinned = force.step(list(jostlers.values()), tick, self._scheduler)
            for name, state in zip(jostlers, states, strict=True):
                self._put_back(name, state, tick)
            moved |= jostlers.keys()
            if is_thinned:
                self.messages.append(_THINNED.format(key))
        return moved

    def potentials(self) -> dict[str, float]:
        """In J, by member. Each has half of what it shares with another."""
        members = self._gather()
        fields = self._fields(members, {name: m.position for name, m in members.items()}, 0.0)
        return {name: float(field[3].sum()) for name, field in _summed(fields.values()).items()}

    def forces_on(self, name: str, time: float) -> dict[str, Array]:
        """In N, (3, n), by force. Grains and fluid are left out, as they act by contact."""
        members = self._gather()
        if name not in members:
            return {}
        fields = self._fields(members, {name: members[name].position}, 0.0)
        flocks = {
            key: each[name] * members[name].matter.mass
            for key, each in self._flocks(members, time).items()
            if name in each
        }
        return {key: each[name][:3] for key, each in fields.items()} | flocks

    def _gather(self) -> dict[str, Member]:
        members, forces = {}, [f for f in self._forces.values() if not isinstance(f, Crowding)]
        for name, system in self._population.systems.items():
            pool = system.state.pool
            if pool.count and forces and not system.mover.rooted:
                position, velocity = (pool[part].astype(float) for part in ("position", "velocity"))
                members[name] = Member(position, velocity, system.mover.matter, system.mover.course)
        for name, body in self._company.systems.items():
            if body.is_running:
                members[name] = Member(
                    body.state.position, body.state.velocity, body.matter, body.course
                )
        return members

    def _fields(
        self, members: Mapping[str, Member], places: Mapping[str, Array], ahead: float
    ) -> dict[str, dict[str, Array]]:
        found = {}
        for key, force in self._forces.items():
            if not isinstance(force, InverseSquare) or not (
                asking := [n for n in places if force.acts_on(n)]
            ):
                continue
            others = [
                m for name, m in members.items() if name not in places and force.acts_on(name)
            ]
            own = [members[name] for name in asking]
            points = np.hstack(
                [
                    *(places[name] for name in asking),
                    *(m.position + m.velocity * ahead for m in others),
                ]
            )
            strength = np.concatenate([force.strength(member) for member in own + others])
            wanted, last = sum(m.position.shape[1] for m in own), self._last.get(key)
            # Verlet's step begins by asking what the one before ended with.
            if not (
                last
                and last[2].shape[1] == wanted
                and np.array_equal(last[0], points)
                and np.array_equal(last[1], strength)
            ):
                last = self._last[key] = (
                    points,
                    strength,
                    force.field(points, strength, wanted, self._scheduler),
                )
            found[key] = dict(zip(asking, split(last[2], own), strict=True))
        return found

    def _flocks(self, members: Mapping[str, Member], time: float) -> dict[str, dict[str, Array]]:
        found = {}
        for key, force in self._forces.items():
            if isinstance(force, Flocking) and (names := [n for n in members if force.acts_on(n)]):
                predator = members.get(force.predator or "")
                pulls = force.pulls(
                    [members[name] for name in names], predator, time, self._scheduler
                )
                found[key] = dict(zip(names, pulls, strict=True))
        return found

    def _jostler(self, name: str, tick: Tick) -> Jostler | None:
        half = tick.length / 2
        if system := self._population.systems.get(name):
            pool, emitter, mover = system.state.pool, system.emitter, system.mover
            if not pool.count or mover.rooted:
                return None
            velocity = pool["launch"].astype(float)
            # One born in this step is taken back to where it would have been as that began.
            position = pool["previous"] - velocity * (tick.length - pool["age"]).clip(0)
            is_free = pool["anchor"][0] == 0 if "anchor" in pool else np.ones(pool.count, bool)
            matter = Matter(
                emitter.mass, emitter.radius or sum(bounds(emitter.size)) / 4, emitter.charge
            )
            field = mover.field(pool, 0, pool.count, tick.start + half, 0.0).astype(float)
            return Jostler(
                Member(position, velocity, matter, mover.bouncing),
                field,
                is_free,
                emitter.bounciness,
            )
        body = self._company.systems[name]
        if tick.number < 0 or not body.is_running or len(body.model.structure.springs.ends):
            return None
        state, velocity, time = body.state, body.state.velocity.copy(), tick.start + half
        body.hold(state.position.copy(), velocity, time, tick)
        ahead = state.position + velocity * half
        field = body.field(
            body.sample(ahead, velocity, time, (tick.start, tick.end), state.age + half)
        )
        field[:3] += self.pulls({name: ahead}, time).get(name, 0.0)
        matter = body.matter._replace(radius=body.matter.radius or body.body.draw.usual_size() / 2)
        return Jostler(
            Member(state.position, velocity, matter, body.course),
            field,
            body.inverse_mass > 0,
            body.body.bounciness,
        )

    def _put_back(self, name: str, state: Array, tick: Tick) -> None:
        if system := self._population.systems.get(name):
            system.state.pool["position"][:] = clamped_array(state[:3], FURTHEST)
            system.state.pool["velocity"][:] = clamped_array(state[3:], FASTEST)
        else:
            position = state[:3].copy()
            velocity = state[3:].copy()
            body = self._company.systems[name]
            body.hold(position, velocity, tick.end, tick)
            body.finish(tick, position, velocity, None)


def _summed(parts: Iterable[Mapping[str, Array]]) -> dict[str, Array]:
    total: dict[str, Array] = {}
    for part in parts:
        for name, values in part.items():
            total[name] = total[name] + values if name in total else values
    return total
