"""Extended position-based dynamics, in small substeps of one pass each (Macklin et al., 2019).

Substeps come in rounds. Forces are sampled, and colliders queried, once in each. Whatever is in
contact goes through its substeps together.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.forces.magnetic import corrected
from sandbox.simulation.clock import Tick
from sandbox.simulation.collider_set import ColliderSet
from sandbox.systems.bodies.constraints.air import Air, apply_air
from sandbox.systems.bodies.constraints.spin import SpinKeeper
from sandbox.systems.bodies.constraints.tethers import pull_tethers
from sandbox.systems.bodies.soft_body import SoftBody
from sandbox.xpbd.node_buffer import NodeBuffer, predict
from sandbox.xpbd.planes import Planes, Round, SweptPlanes

_ROUND_RATE = 120  # 1/s


class Participant(Protocol):
    """Whatever has nodes that move through the substeps. Times are in seconds."""

    def begin(self, start: float, end: float, h: float) -> None:
        """Get ready for a round of substeps that are `h` long."""

    def relax(self, h: float, substep: int, substeps: int) -> None:
        """Move on, and solve its own constraints."""

    def collide(self, clock: float) -> None:
        """Meet colliders, at `clock` into the round."""

    def end(self, time: float, h: float) -> None:
        """After a round's last substep."""

    def finish(self) -> None:
        """After the step's last round. Only the guest of a pairing is told."""


class Coupling(Protocol):
    """Contacts or joints between two node buffers, or within one."""

    def solve(self, h: float, substep: int, substeps: int) -> None: ...

    def finish(self) -> None:
        """After a round's last substep."""


class ColliderContact(NamedTuple):
    """The colliders that a node buffer's nodes meet, and how."""

    colliders: ColliderSet
    radius: float  # m
    margin: float  # m
    bounciness: float
    may_be_struck: bool  # By another body, or a heavy particle.

    def round(self, span: float, h: float) -> Round:
        return Round(span, h, float(self.radius), float(self.margin or 1e-3), self.bounciness)

    def planes(
        self, buffer: NodeBuffer, start: float, end: float, h: float, tick: Tick
    ) -> Planes | None:
        """For one round, once the buffer has begun it."""
        if not len(self.colliders):
            return None
        self.colliders.place(start, end, tick)
        this = self.round(end - start, h)
        return (SweptPlanes if self.may_be_struck else Planes)(buffer, self.colliders, this)


def collider_contact_of(actor: SoftBody, may_be_struck: bool) -> ColliderContact:
    radius = actor.model.clearance
    margin = max(radius / 2, actor.solver_data.structure.spacing / 10)
    return ColliderContact(
        actor.colliders, radius, margin, actor.settings.bounciness, may_be_struck
    )


class ActiveNodes:
    """A body under XPBD, through one step."""

    def __init__(self, actor: SoftBody, tick: Tick, may_be_struck: bool) -> None:
        self._actor, self._tick, self._solver_data = actor, tick, actor.solver_data
        self.buffer = actor.solver_data.buffer
        self.position = actor.state.position
        self.velocity = actor.state.velocity
        self._inverse_mass = actor.inverse_mass
        self._held = np.flatnonzero(self._inverse_mass == 0)
        self._walls = collider_contact_of(actor, may_be_struck)
        self._planes: Planes | None = None
        self._magnetic: Array | None = None  # m/s², (3, n), through this round
        self.stored = 0.0  # J in its gas, cells and goals, in the last substep
        mass = self._solver_data.spinning_mass if len(self._held) <= 2 else None
        self._spin = None if mass is None else SpinKeeper(self.buffer, mass, self._held)

    def begin(self, start: float, end: float, h: float) -> None:
        actor, span, self._start = self._actor, end - start, start
        velocity = self._starting_velocity(end, span)
        field, self._air = self._sample_forces(velocity, start, end)
        scheduler = actor.shared.scheduler
        self.buffer.begin(self.position, velocity, self._inverse_mass, field, h, scheduler)
        self._solver_data.springs.tune(self._inverse_mass, h, round(span / h))
        self._planes = self._walls.planes(self.buffer, start, end, h, self._tick)

    def step_alone(self) -> None:
        """Take the whole step, if it touches nothing but colliders."""
        tick, data = self._tick, self._solver_data
        if self._spin or not data.wavefront:
            step([self], (), tick, data.substeps)
            return
        rounds, substeps, h = rounds_of(tick, data.substeps)
        for start, end in rounds:
            self.begin(start, end, h)
            data.wavefront.run(h, substeps, self._air, self._planes, self._actor.shared.scheduler)
            self.end(end, h)

    def relax(self, h: float, substep: int, substeps: int) -> None:
        solver_data, spin = self._solver_data, self._spin
        solver_data.springs.damp(substep)
        if self._air:
            apply_air(self.buffer.nodes, self._air, h)
        predict(self.buffer.nodes)
        if spin:
            spin.note()
        self.stored = 0.0
        for constraint in solver_data.bending:
            self.stored += constraint(h)
        solver_data.springs.pull(measure=substep == substeps - 1)
        for constraint in solver_data.volume_constraints:
            self.stored += constraint(h)
        if spin:
            spin.restore()
        for anchors, table in solver_data.slotted_tethers:
            pull_tethers(self.buffer.nodes, anchors, table, h)
        for constraint in solver_data.goals:
            self.stored += constraint(h)

    def collide(self, clock: float) -> None:
        if self._planes:
            self._planes.hold(clock)

    def end(self, time: float, h: float) -> None:
        if self._planes:
            self._planes.finish()
            delay = self._start - self._tick.start
            self._actor.hits.add_planes(self._planes.planes, self.buffer, delay)
        position, velocity = self.buffer.end(h, self._actor.shared.scheduler)
        if self._magnetic is not None:
            # A substep moves at its final velocity, but a force works at its mean one.
            end = position - (velocity - self.velocity) * (h / 2)
            velocity = corrected(velocity, self._magnetic, self.position, end)
        self.position, self.velocity = position, velocity
        if len(self._held):
            self._actor.hold(self.position, self.velocity, time, self._tick)

    def finish(self) -> None:
        pass

    def tension(self) -> Callable[[], Array] | None:
        return self._solver_data.springs.measured() if self._solver_data.is_stiff else None

    def _starting_velocity(self, end: float, span: float) -> Array:
        """Held nodes go straight to where they have to be when the round ends."""
        if not len(held := self._held):
            return self.velocity
        target, unused = np.empty((2, *self.position.shape))  # Only held nodes are touched.
        target[:, held] = begins = self.position[:, held]
        self._actor.hold(target, unused, end, self._tick)
        needed = (target[:, held] - begins) / span
        if (needed == self.velocity[:, held]).all():
            return self.velocity
        velocity = self.velocity.copy()
        velocity[:, held] = needed
        return velocity

    def _sample_forces(self, velocity: Array, start: float, end: float) -> tuple[Array, Air | None]:
        """The field, (4, n), and the air, halfway through a round."""
        actor, span = self._actor, end - start
        if actor.has_steady_forces:
            return actor.forces.uniform, None
        middle, ahead = start + span / 2, self.position + velocity * (span / 2)
        age = actor.state.age + middle - self._tick.start
        sample = actor.sample(ahead, velocity, middle, (start, end), age)
        field, air = actor.field(sample), actor.air(sample)
        for pull in actor.shared.fields.accelerations({actor.name: ahead}, middle).values():
            field[:3] += pull
        self._magnetic = actor.forces.deflect(field, sample, span)
        return field, air


class PassiveNodes:
    """Nodes or particles that have taken their step by another method, and now only make contact.

    They fly a parabola between the same ends. Whatever turns them from it is added to their step.
    """

    def __init__(
        self,
        buffer: NodeBuffer,
        start: Array,
        end: Array,
        velocity: Array,
        inverse_mass: Array,
        walls: ColliderContact | None,
        tick: Tick,
    ) -> None:
        """`velocity` is that at the end. Arrays are (3, n), and `inverse mass` is (n,)."""
        self.buffer, self._inverse_mass, self._walls, self._tick = buffer, inverse_mass, walls, tick
        change = 2 * (velocity - (end - start) / tick.length)
        self._field = np.zeros((4, len(inverse_mass)))
        self._field[:3] = change * (inverse_mass > 0) / tick.length
        self.position, self._end = start, end

    def begin(self, start: float, end: float, h: float) -> None:
        if start == self._tick.start:
            span, pull = self._tick.length, self._field[:3]
            self.velocity = (self._end - self.position) / span - pull * (span / 2)
            self._undisturbed = self.velocity + pull * span
        self.buffer.begin(self.position, self.velocity, self._inverse_mass, self._field, h)
        self._planes = (
            self._walls.planes(self.buffer, start, end, h, self._tick) if self._walls else None
        )

    def relax(self, h: float, substep: int, substeps: int) -> None:
        predict(self.buffer.nodes)

    def collide(self, clock: float) -> None:
        if self._planes:
            self._planes.hold(clock)

    def end(self, time: float, h: float) -> None:
        self.position, self.velocity = self.buffer.end(h)

    def finish(self) -> None:
        pass

    def deflection(self) -> tuple[Array, Array]:
        """What contacts did to each position and velocity. Exactly 0 if there were none."""
        kick = self.velocity - self._undisturbed
        was_touched = abs(kick).max(axis=0) > 1e-7 * (1 + abs(self._end).max(axis=0))
        return np.where(was_touched, self.position - self._end, 0), np.where(was_touched, kick, 0)


def rounds_of(tick: Tick, substeps: int) -> tuple[Iterable[tuple[float, float]], int, float]:
    """Each round's start and end, the substeps in each, and their length in s."""
    rounds = min(math.ceil(tick.length * _ROUND_RATE - 1e-9), substeps)
    substeps = -(-substeps // rounds)
    starts = (tick.start + tick.length * number / rounds for number in range(rounds))
    return pairwise([*starts, tick.end]), substeps, tick.length / (rounds * substeps)


def step(
    participants: Sequence[Participant],
    couplings: Sequence[Coupling],
    tick: Tick,
    substeps: int,
) -> None:
    rounds, substeps, h = rounds_of(tick, substeps)
    for start, end in rounds:
        for each in participants:
            each.begin(start, end, h)
        for substep in range(substeps):
            for each in participants:
                each.relax(h, substep, substeps)
            for pair in couplings:
                pair.solve(h, substep, substeps)
            for each in participants:
                each.collide((substep + 1) * h)
        for pair in couplings:
            pair.finish()
        for each in participants:
            each.end(end, h)
