"""A body's nodes as other systems see them."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sandbox.colliders.hits import SOFTEST_HIT
from sandbox.compute.arrays import Array
from sandbox.forces.force import RATE, Force
from sandbox.maths.colors import packed
from sandbox.simulation.clock import Tick
from sandbox.simulation.groups import GroupState, ParticleGroup, Sheet, SolverInput, SolverOutput
from sandbox.systems.bodies.soft_body import SoftBody
from sandbox.systems.bodies.state import InMedium


class NodeGroup(ParticleGroup):
    def __init__(self, actor: SoftBody) -> None:
        self._actor = actor

    def own_forces(self) -> Sequence[Force]:
        return self._actor.own_forces

    def meets(self, name: str) -> bool:
        body, model = self._actor.settings, self._actor.model
        is_solid = bool(model.radius or len(model.structure.faces))
        return body.enabled and is_solid and body.meets(name)

    @property
    def needs_float64(self) -> bool:
        return self._actor.settings.chosen_solver == "adaptive"

    @property
    def drop_radius(self) -> float:
        return self._solver_radius if self._actor.forces.is_liquid and self.medium else 0.0

    @property
    def _solver_radius(self) -> float:
        return self._actor.forces.matter.radius or self._actor.settings.draw.usual_size() / 2

    def state(self) -> GroupState | None:
        actor, state = self._actor, self._actor.state
        if not actor.is_running:
            return None
        return GroupState(state.position, state.velocity, actor.forces.matter, actor.colliders)

    def sheet(self) -> Sheet | None:
        state, faces = self._actor.state, self._actor.solver_data.structure.faces
        if not (self._actor.is_running and len(faces)):
            return None
        return Sheet(state.position, state.velocity, faces)

    @property
    def medium(self) -> str | None:
        """Only a body with no springs can be grains or a fluid."""
        actor = self._actor
        is_loose = actor.is_running and not len(actor.model.structure.springs.ends)
        return actor.forces.medium if is_loose else None

    def solver_input(self, tick: Tick) -> SolverInput | None:
        actor, state, half = self._actor, self._actor.state, tick.length / 2
        if tick.number < 0:
            return None
        velocity, time, matter = state.velocity.copy(), tick.start + half, actor.forces.matter
        actor.hold(state.position.copy(), velocity, time, tick)
        ahead, during = state.position + velocity * half, (tick.start, tick.end)
        sample = actor.sample(ahead, velocity, time, during, state.age + half)
        field = actor.field(sample)
        field[:3] += actor.shared.fields.accelerations({actor.name: ahead}, time).get(actor.name, 0)
        actor.forces.deflect(field, sample, tick.length)
        matter = matter._replace(radius=self._solver_radius)
        start = GroupState(state.position, velocity, matter, actor.colliders)
        is_free, ids = actor.inverse_mass > 0, np.arange(len(actor.inverse_mass))
        gained = math.hypot(*field[:RATE, 0]) * tick.length
        own = ids, *_slots_and_colors(actor)
        return SolverInput(
            start, field, is_free, actor.settings.bounciness, SOFTEST_HIT + gained, *own
        )

    def take_output(self, output: SolverOutput, tick: Tick) -> None:
        actor, (position, velocity, contacts, slots, foam, colors) = self._actor, output
        colors = _slots_and_colors(actor)[1] if colors is None else colors
        actor.state = replace(
            actor.state, in_medium=InMedium(slots, foam, colors, actor.settings.color)
        )
        actor.hold(position, velocity, tick.end, tick)
        actor.finish(tick, position, velocity, None)
        for each in contacts:
            actor.hits.add_contacts(each)


def _slots_and_colors(actor: SoftBody) -> tuple[Array, Array]:
    last, color, count = actor.state.in_medium, actor.settings.color, len(actor.inverse_mass)
    slots = last.slots if last else np.full(count, -1, np.int32)
    is_current = last and last.color == color
    return slots, last.colors if last and is_current else np.full(count, packed(color), np.float32)
