"""Who may touch whom in a step, among bodies and particles, and taking them through it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.simulation.clock import Tick
from sandbox.systems.bodies import substeps
from sandbox.systems.bodies.contacts import faces
from sandbox.systems.bodies.contacts.manifold import NO_CONTACTS, Manifold, Material, may_touch
from sandbox.systems.bodies.contacts.shapes import CollisionShape, Thickness
from sandbox.systems.bodies.contacts.swarms import Swarm
from sandbox.systems.bodies.soft_body import SoftBody
from sandbox.xpbd.node_buffer import NodeBuffer
from sandbox.xpbd.spheres import SelfCollision, Touch

_CROWD = 5000  # particles of one emitter. More than this near bodies only bounce off faces.
_HEAVY = 0.5  # Of a node's mass. A particle with more is followed through the substeps.
_ACCELERATION = 40.0  # m/s² by which two may close, beyond what their velocities foretell


class _Visitors(NamedTuple):
    """An emitter's particles that are near bodies."""

    swarm: Swarm
    chosen: Array
    guest: substeps.Guest
    end: Array
    velocity: Array


class ContactGroups:
    """Made before bodies step, and after particles have."""

    def __init__(
        self, actors: Sequence[SoftBody], swarms: Sequence[Swarm], tick: Tick, done: set[str]
    ) -> None:
        """Those that are `done` have met each other already, as grains or fluid."""
        self._tick, self._done, self._swarms = tick, done, swarms
        self._manifolds: list[tuple[Manifold, SoftBody | _Visitors, SoftBody]] = []
        self._visitors: list[_Visitors] = []
        if any(actor.model.radius for actor in actors) and (len(actors) > 1 or swarms):
            boxes = {actor: self._swept_box(actor) for actor in actors}
            self._pair_bodies(boxes)
            for swarm in swarms:
                self._pair_particles(swarm, boxes)
        self.touching = {
            each for _, *pair in self._manifolds for each in pair if isinstance(each, SoftBody)
        }

    def step(self, movers: Mapping[SoftBody, substeps.Mover | None]) -> set[SoftBody]:
        """Take all that may touch something through XPBD together, and return them.

        A body with no mover has taken its step already, and only makes contact.
        """
        tick = self._tick
        parts = {
            actor: mover or self._guest_for(actor)
            for actor, mover in movers.items()
            if actor in self.touching or actor.body.self_collision
        }
        manifolds = [
            (manifold, a, b)
            for manifold, a, b in self._manifolds
            if b in parts and (isinstance(a, _Visitors) or a in parts)
        ]
        if parts:
            substeps.step(
                [*parts.values(), *(each.guest for each in self._visitors)],
                [*_self_collisions(parts), *(manifold for manifold, _, _ in manifolds)],
                tick,
                max(actor.solver_data.substeps for actor in parts),
            )
        for actor in movers:
            state = actor.state
            contacts = {
                a.name if isinstance(a, SoftBody) else a.swarm.name: manifold.remembered
                for manifold, a, b in manifolds
                if b is actor and len(manifold.remembered)
            }
            if contacts or state.contacts:
                actor.state = state = replace(state, contacts=contacts)
            if isinstance(guest := parts.get(actor), substeps.Guest):
                shift, kick = guest.deflection()
                actor.state = replace(
                    state, position=state.position + shift, velocity=state.velocity + kick
                )
        for visitors in self._visitors if parts else ():
            swarm, chosen, guest, end, velocity = visitors
            own = (manifold.touched for manifold, a, _ in manifolds if a is visitors)
            was_touched = np.any([*own], axis=0)[guest.buffer.slot] if manifolds else False
            shift, kick = guest.deflection()
            swarm.write(chosen, end + shift * was_touched, velocity + kick * was_touched)
        return set(parts)

    def deflect_particles(self, actor: SoftBody) -> None:
        """Bounce particles off a body's faces, once it has taken its step."""
        body, structure = actor.body, actor.solver_data.structure
        followed = {
            a.swarm.name for _, a, b in self._manifolds if b is actor and isinstance(a, _Visitors)
        }
        for swarm in self._swarms if len(structure.faces) else ():
            if not body.meets(swarm.name):
                continue
            state, clearance = actor.state, swarm.radius + actor.model.skin
            if swarm.name in followed:  # This only catches one that the substeps let through.
                clearance /= 4
            sheet = faces.Sheet(
                state.previous,
                state.position,
                state.velocity.copy(),
                actor.inverse_mass,
                structure.faces,
            )
            if faces.deflect(swarm, sheet, clearance, _material(swarm, actor), self._tick.length):
                actor.state = replace(state, velocity=sheet.velocity)

    def _swept_box(self, actor: SoftBody) -> Array:
        """(2, 3): the corners of all that it may reach in the step."""
        position = actor.state.position
        reach = self._travel(actor.state.velocity) + sum(actor.model.thickness)
        return np.array([position.min(axis=1) - reach, position.max(axis=1) + reach])

    def _travel(self, velocity: Array) -> float:
        """A bound in m. An impact can double a node's speed."""
        step = self._tick.length
        return float(2 * abs(velocity).max() * step + _ACCELERATION * step**2 / 2)

    def _pair_bodies(self, boxes: Mapping[SoftBody, Array]) -> None:
        for a, b in combinations(boxes, 2):
            one, other = a.body, b.body
            if (
                (boxes[a][0] <= boxes[b][1]).all()
                and (boxes[b][0] <= boxes[a][1]).all()
                and (a.model.radius or b.model.radius)
                and not {a.name, b.name} <= self._done
                and one.meets(b.name)
                and other.meets(a.name)
            ):
                friction = (one.friction * other.friction) ** 0.5
                material = Material(friction, one.bounciness * other.bounciness)
                a.solver_data.buffer.place(a.state.position)
                self._add(a, a.solver_data.shape, a.name, a.state.velocity, b, material)

    def _pair_particles(self, swarm: Swarm, boxes: Mapping[SoftBody, Array]) -> None:
        found = {
            actor: swarm.passing(box + np.array([[-1], [1]]) * swarm.radius)
            for actor, box in boxes.items()
            if _is_weighty(swarm, actor) and not {swarm.name, actor.name} <= self._done
        }
        if not 0 < sum(map(len, found.values())) <= _CROWD:
            return
        chosen = np.unique(np.concatenate([*found.values()]))
        start, end, velocity = swarm.read(chosen)
        buffer, inverse_mass = NodeBuffer(len(chosen)), np.full(len(chosen), 1 / swarm.mass)
        walls = substeps.Walls(swarm.course, swarm.radius, swarm.radius / 2, swarm.bounciness)
        guest = substeps.Guest(buffer, start, end, velocity, inverse_mass, walls, self._tick)
        shape = CollisionShape(
            buffer,
            start,
            Thickness(swarm.radius, 0.0),
            balls=np.arange(len(chosen)),
            labels=swarm.ids(chosen),
        )
        buffer.place(start)
        visitors, before = _Visitors(swarm, chosen, guest, end, velocity), len(self._manifolds)
        pace = (end - start) / self._tick.length
        for actor, passing in found.items():
            if len(passing):
                self._add(visitors, shape, swarm.name, pace, actor, _material(swarm, actor))
        if len(self._manifolds) > before:
            self._visitors.append(visitors)

    def _add(
        self,
        first: SoftBody | _Visitors,
        shape: CollisionShape,
        name: str,
        velocity: Array,
        actor: SoftBody,
        material: Material,
    ) -> None:
        state, remembered = actor.state, actor.state.contacts.get(name, NO_CONTACTS)
        actor.solver_data.buffer.place(state.position)
        closing = self._travel(velocity) + self._travel(state.velocity)
        if len(remembered) or may_touch(shape, actor.solver_data.shape, closing):
            manifold = Manifold(shape, actor.solver_data.shape, material, remembered)
            self._manifolds.append((manifold, first, actor))

    def _guest_for(self, actor: SoftBody) -> substeps.Guest:
        state, walls = actor.state, substeps.walls_of(actor) if actor in self.touching else None
        ends = state.previous, state.position
        buffer = actor.solver_data.buffer
        return substeps.Guest(buffer, *ends, state.velocity, actor.inverse_mass, walls, self._tick)


def _self_collisions(
    parts: Mapping[SoftBody, substeps.Mover | substeps.Guest],
) -> Iterator[SelfCollision]:
    for actor, part in parts.items():
        body, spacing = actor.body, actor.solver_data.structure.spacing
        if body.self_collision and (reach := spacing or 2 * actor.model.radius):
            woven = actor.state.initial.position if spacing else None
            yield SelfCollision(part.buffer, Touch(reach, body.friction, body.bounciness**2), woven)


def _material(swarm: Swarm, actor: SoftBody) -> Material:
    return Material(actor.body.friction, min(actor.body.restitution * swarm.bounciness, 1.0))


def _is_weighty(swarm: Swarm, actor: SoftBody) -> bool:
    """Whether one bounce off a face would not do: it is heavy or large, or there are no faces."""
    structure, radius = actor.solver_data.structure, actor.model.radius
    is_heavy = swarm.mass > _HEAVY * structure.mass.mean() or swarm.radius > radius
    return bool(radius and actor.body.meets(swarm.name) and (is_heavy or not len(structure.faces)))
