"""Who may touch whom in a step, among bodies and particles, and taking them through it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from sandbox.bodies import xpbd
from sandbox.bodies.contacts import faces
from sandbox.bodies.contacts.manifold import NO_CONTACTS, Manifold, Material, may_touch
from sandbox.bodies.contacts.pairs import SelfCollision, Touch
from sandbox.bodies.contacts.shapes import CollisionShape, Thickness
from sandbox.bodies.contacts.swarms import Swarm
from sandbox.bodies.spring_system import SpringSystem
from sandbox.bodies.stage import Stage
from sandbox.core.arrays import Array
from sandbox.core.clock import Tick

_CROWD = 5000  # particles of one emitter. More than this near bodies only bounce off faces.
_HEAVY = 0.5  # Of a node's mass. A particle with more is followed through the substeps.
_ACCELERATION = 40.0  # m/s² by which two may close, beyond what their velocities foretell


class _Visitors(NamedTuple):
    """An emitter's particles that are near bodies."""

    swarm: Swarm
    chosen: Array
    guest: xpbd.Guest
    end: Array
    velocity: Array


class Encounters:
    """Made before bodies step, and after particles have."""

    def __init__(
        self, systems: Sequence[SpringSystem], swarms: Sequence[Swarm], tick: Tick, done: set[str]
    ) -> None:
        """Those that are `done` have met each other already, as grains or fluid."""
        self._tick, self._done, self._swarms = tick, done, swarms
        self._manifolds: list[tuple[Manifold, SpringSystem | _Visitors, SpringSystem]] = []
        self._visitors: list[_Visitors] = []
        if any(system.blueprint.radius for system in systems) and (len(systems) > 1 or swarms):
            boxes = {system: self._swept_box(system) for system in systems}
            self._pair_bodies(boxes)
            for swarm in swarms:
                self._pair_particles(swarm, boxes)
        self.touching = {
            each for _, *pair in self._manifolds for each in pair if isinstance(each, SpringSystem)
        }

    def step(self, movers: Mapping[SpringSystem, xpbd.Mover | None]) -> set[SpringSystem]:
        """Take all that may touch something through XPBD together, and return them.

        A body with no mover has taken its step already, and only makes contact.
        """
        tick = self._tick
        parts = {
            system: mover or self._guest_for(system)
            for system, mover in movers.items()
            if system in self.touching or system.body.self_collision
        }
        manifolds = [
            (manifold, a, b)
            for manifold, a, b in self._manifolds
            if b in parts and (isinstance(a, _Visitors) or a in parts)
        ]
        if parts:
            xpbd.step(
                [*parts.values(), *(each.guest for each in self._visitors)],
                [*_self_collisions(parts), *(manifold for manifold, _, _ in manifolds)],
                tick,
                max(system.rig.substeps for system in parts),
            )
        for system in movers:
            state = system.state
            contacts = {
                a.name if isinstance(a, SpringSystem) else a.swarm.name: manifold.remembered
                for manifold, a, b in manifolds
                if b is system and len(manifold.remembered)
            }
            if contacts or state.contacts:
                system.state = state = replace(state, contacts=contacts)
            if isinstance(guest := parts.get(system), xpbd.Guest):
                shift, kick = guest.deflection()
                system.state = replace(
                    state, position=state.position + shift, velocity=state.velocity + kick
                )
        for visitors in self._visitors if parts else ():
            swarm, chosen, guest, end, velocity = visitors
            own = (manifold.touched for manifold, a, _ in manifolds if a is visitors)
            was_touched = np.any([*own], axis=0)[guest.stage.slot] if manifolds else False
            shift, kick = guest.deflection()
            swarm.write(chosen, end + shift * was_touched, velocity + kick * was_touched)
        return set(parts)

    def deflect_particles(self, system: SpringSystem) -> None:
        """Bounce particles off a body's faces, once it has taken its step."""
        body, structure = system.body, system.rig.structure
        followed = {
            a.swarm.name for _, a, b in self._manifolds if b is system and isinstance(a, _Visitors)
        }
        for swarm in self._swarms if len(structure.faces) else ():
            if not body.meets(swarm.name):
                continue
            state, clearance = system.state, swarm.radius + system.blueprint.skin
            if swarm.name in followed:  # This only catches one that the substeps let through.
                clearance /= 4
            sheet = faces.Sheet(
                state.previous,
                state.position,
                state.velocity.copy(),
                system.lightness,
                structure.faces,
            )
            if faces.deflect(swarm, sheet, clearance, _material(swarm, system), self._tick.length):
                system.state = replace(state, velocity=sheet.velocity)

    def _swept_box(self, system: SpringSystem) -> Array:
        """(2, 3): the corners of all that it may reach in the step."""
        position = system.state.position
        reach = self._travel(system.state.velocity) + sum(system.blueprint.thickness)
        return np.array([position.min(axis=1) - reach, position.max(axis=1) + reach])

    def _travel(self, velocity: Array) -> float:
        """A bound in m. An impact can double a node's speed."""
        step = self._tick.length
        return float(2 * abs(velocity).max() * step + _ACCELERATION * step**2 / 2)

    def _pair_bodies(self, boxes: Mapping[SpringSystem, Array]) -> None:
        for a, b in combinations(boxes, 2):
            one, other = a.body, b.body
            if (
                (boxes[a][0] <= boxes[b][1]).all()
                and (boxes[b][0] <= boxes[a][1]).all()
                and (a.blueprint.radius or b.blueprint.radius)
                and not {a.name, b.name} <= self._done
                and one.meets(b.name)
                and other.meets(a.name)
            ):
                friction = (one.friction * other.friction) ** 0.5
                material = Material(friction, one.bounciness * other.bounciness)
                a.rig.stage.place(a.state.position)
                self._add(a, a.rig.shape, a.name, a.state.velocity, b, material)

    def _pair_particles(self, swarm: Swarm, boxes: Mapping[SpringSystem, Array]) -> None:
        found = {
            system: swarm.passing(box + np.array([[-1], [1]]) * swarm.radius)
            for system, box in boxes.items()
            if _is_weighty(swarm, system) and not {swarm.name, system.name} <= self._done
        }
        if not 0 < sum(map(len, found.values())) <= _CROWD:
            return
        chosen = np.unique(np.concatenate([*found.values()]))
        start, end, velocity = swarm.read(chosen)
        stage, lightness = Stage(len(chosen)), np.full(len(chosen), 1 / swarm.mass)
        walls = xpbd.Walls(swarm.course, swarm.radius, swarm.radius / 2, swarm.bounciness)
        guest = xpbd.Guest(stage, start, end, velocity, lightness, walls, self._tick)
        shape = CollisionShape(
            stage,
            start,
            Thickness(swarm.radius, 0.0),
            balls=np.arange(len(chosen)),
            labels=swarm.ids(chosen),
        )
        stage.place(start)
        visitors, before = _Visitors(swarm, chosen, guest, end, velocity), len(self._manifolds)
        pace = (end - start) / self._tick.length
        for system, passing in found.items():
            if len(passing):
                self._add(visitors, shape, swarm.name, pace, system, _material(swarm, system))
        if len(self._manifolds) > before:
            self._visitors.append(visitors)

    def _add(
        self,
        first: SpringSystem | _Visitors,
        shape: CollisionShape,
        name: str,
        velocity: Array,
        system: SpringSystem,
        material: Material,
    ) -> None:
        state, remembered = system.state, system.state.contacts.get(name, NO_CONTACTS)
        system.rig.stage.place(state.position)
        closing = self._travel(velocity) + self._travel(state.velocity)
        if len(remembered) or may_touch(shape, system.rig.shape, closing):
            manifold = Manifold(shape, system.rig.shape, material, remembered)
            self._manifolds.append((manifold, first, system))

    def _guest_for(self, system: SpringSystem) -> xpbd.Guest:
        state, walls = system.state, xpbd.walls_of(system) if system in self.touching else None
        ends = state.previous, state.position
        stage = system.rig.stage
        return xpbd.Guest(stage, *ends, state.velocity, system.lightness, walls, self._tick)


def _self_collisions(
    parts: Mapping[SpringSystem, xpbd.Mover | xpbd.Guest],
) -> Iterator[SelfCollision]:
    for system, part in parts.items():
        body, spacing = system.body, system.rig.structure.spacing
        if body.self_collision and (reach := spacing or 2 * system.blueprint.radius):
            woven = system.state.make_up.position if spacing else None
            yield SelfCollision(part.stage, Touch(reach, body.friction, body.bounciness**2), woven)


def _material(swarm: Swarm, system: SpringSystem) -> Material:
    return Material(system.body.friction, min(system.body.restitution * swarm.bounciness, 1.0))


def _is_weighty(swarm: Swarm, system: SpringSystem) -> bool:
    """Whether one bounce off a face would not do: it is heavy or large, or there are no faces."""
    structure, radius = system.rig.structure, system.blueprint.radius
    is_heavy = swarm.mass > _HEAVY * structure.mass.mean() or swarm.radius > radius
    return bool(radius and system.body.meets(swarm.name) and (is_heavy or not len(structure.faces)))
