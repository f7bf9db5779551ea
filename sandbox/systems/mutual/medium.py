"""Stepping particles that press on each other: grains and fluid.

Their step is taken again, by XPBD's substeps on a body's stage, with colliders as its planes.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar, NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.compute.scheduler import Scheduler
from sandbox.forces.force import Mutual
from sandbox.geometry import neighbours
from sandbox.schema.declarations import declare, param
from sandbox.schema.values import Number
from sandbox.simulation.clock import Tick
from sandbox.systems.mutual.members import Member, joined, split
from sandbox.xpbd import node_buffer, planes
from sandbox.xpbd.node_buffer import NodeBuffer, predict
from sandbox.xpbd.planes import Planes, Round

SHARED_KERNELS = (
    planes.find_planes,
    planes.sweep,
    planes.hold_above,
    node_buffer.set_up,
    node_buffer.predict,
    node_buffer.read_out,
    neighbours.sort_into,
    neighbours.list_pairs,
)


class Jostler(NamedTuple):
    """A member as its step began."""

    member: Member
    field: Array  # (4, n)
    is_free: Array  # (n,), bool
    bounciness: float


class Contacts(NamedTuple):
    """What holds through one round."""

    nodes: Array  # The stage's table.
    pairs: Array  # (k, 2), slots
    radius: Array  # By slot.
    walls: list[Planes]
    substep: float  # s
    span: float  # s
    scheduler: Scheduler

    def for_both_halves(self, work: Callable[[int], None], at_once: bool) -> None:
        """Call `work(0)` and `work(1)`, on two threads if `at_once`."""
        if at_once:
            self.scheduler.map(lambda half, _: work(half), 2, 1)
        else:
            work(0)
            work(1)


@declare
class Crowding(Mutual, ABC):
    round_rate: ClassVar[float] = 120  # 1/s: the least rate of searches for neighbours
    substep_rate: Number = param(
        960.0,
        "More are firmer, and slower",
        unit="1/s",
        limits=(1, 1e5),
        slider=(240, 5000),
        logarithmic=True,
        advanced=True,
    )

    @abstractmethod
    def measures(self, member: Member) -> tuple[float, float, float]:
        """In m: a particle's radius, and how far it looks for neighbours and for colliders."""

    @abstractmethod
    def solver(self, contacts: Contacts) -> Callable[[float], None]:
        """What to do in each substep, given its end in seconds into the round."""

    def settle(
        self, before: Array, position: Array, velocity: Array, field: Array, span: float
    ) -> None:
        """Its last word, in place, on a round's `position` and `velocity`, (3, n)."""

    def step(
        self, jostlers: list[Jostler], tick: Tick, scheduler: Scheduler
    ) -> tuple[list[Array], bool]:
        """Each member's position and velocity, (6, n), and whether pairs were left out."""
        members = [each.member for each in jostlers]
        position, velocity = joined(members)
        field = np.hstack([each.field for each in jostlers])
        inverse_mass = np.concatenate([each.is_free / each.member.matter.mass for each in jostlers])
        table, measures = (
            NodeBuffer(len(inverse_mass)),
            [self.measures(member) for member in members],
        )
        slots, radius = split(table.slot, members), np.zeros(table.nodes.shape[1])
        runs = [(own[0], own[-1] + 1) for own in slots]
        for own, member, (size, _, _) in zip(slots, members, measures, strict=True):
            radius[own] = size
            own[_by_halves(member.position)] = own.copy()
        sight, is_thinned = max(measure[1] for measure in measures), False

        substeps = math.ceil(self.substep_rate * tick.length - 1e-9)
        closing = float(np.ptp(velocity, axis=1).max()) * tick.length / (1.5 * sight)
        rounds = min(
            math.ceil(max(tick.length * self.round_rate - 1e-9, closing)), max(substeps // 2, 1)
        )
        substeps, span = -(-substeps // rounds), tick.length / rounds
        h = span / substeps
        for number in range(rounds):
            table.begin(position, velocity, inverse_mass, field, h)
            walls = []
            for each, run, (size, _, margin) in zip(jostlers, runs, measures, strict=True):
                if len((course := each.member.course).table):
                    course.place(tick.start + number * span, tick.start + (number + 1) * span, tick)
                    this = Round(span, h, size, margin, each.bounciness, *run)
                    walls.append(Planes(table, course.table, this))
            pairs, strides = neighbours.some_pairs(
                sight, position + velocity * (span / 2), None, scheduler
            )
            pairs = table.slot.take(pairs)
            is_thinned |= bool(strides.max() > 1)
            press = self.solver(Contacts(table.nodes, pairs, radius, walls, h, span, scheduler))
            for wall in walls:  # Lift what is in a solid now, or that would count as pressure.
                wall.hold(0.0)
            for substep in range(1, substeps + 1):
                predict(table.nodes)
                press(substep * h)
                for wall in walls:
                    wall.hold(substep * h)
            for wall in walls:
                wall.finish()
            before, (position, velocity) = position, table.end(h)
            self.settle(before, position, velocity, field, span)
        return split(np.vstack([position, velocity]), members), is_thinned


def _by_halves(position: Array) -> Array:
    """An order with one side first, so that two threads seldom share a pair or a cache line."""
    along = position[np.ptp(position, axis=1).argmax()]
    return np.argsort(along > np.median(along), kind="stable")
