"""Goals: angles between springs, and nodes kept on a line, a plane or a sphere."""

import math
from abc import ABC, abstractmethod
from functools import partial

import numpy as np

from sandbox.compute.arrays import Array, IndexTable, Indices, Row64, Table64
from sandbox.compute.jit import kernel
from sandbox.geometry.mesh import pair_keys
from sandbox.maths.vec import UP, Vec, cross, dot, length, load, unit
from sandbox.schema.declarations import NOT_NEGATIVE, Kind, Kinds, declare, param
from sandbox.schema.values import Direction, NodeNumbers, NodeTriples, Number, Vector
from sandbox.systems.bodies.constraints import Constraint, push
from sandbox.xpbd.node_buffer import INVERSE_MASS, POSITION, NodeBuffer


@kernel
def bend(nodes: Table64, triples: IndexTable, rest: Row64, stiffness: float, h: float) -> float:
    energy = 0.0
    for k in range(len(triples)):
        first, joint, last = triples[k, 0], triples[k, 1], triples[k, 2]
        a = load(nodes, POSITION, first) - load(nodes, POSITION, joint)
        b = load(nodes, POSITION, last) - load(nodes, POSITION, joint)
        if min(dot(a, a), dot(b, b)) < 1e-60:
            continue
        axis = cross(a, b)
        error = math.atan2(length(axis), dot(a, b)) - rest[k]
        if length(axis) < 1e-12 * length(a) * length(b):  # In line: it may fold any way.
            axis = cross(a, UP if abs(a.y) < 0.9 * length(a) else Vec(1.0, 0.0, 0.0))
        at_first = cross(a, unit(axis)) * (1.0 / dot(a, a))
        at_last = cross(unit(axis), b) * (1.0 / dot(b, b))
        at_joint = at_first + at_last
        mobility = nodes[INVERSE_MASS, first] * dot(at_first, at_first)
        mobility += nodes[INVERSE_MASS, last] * dot(at_last, at_last)
        mobility += nodes[INVERSE_MASS, joint] * dot(at_joint, at_joint)
        error /= 1.0 + stiffness * h * h * mobility
        torque = stiffness * error
        push(nodes, first, at_first * -torque, h)
        push(nodes, last, at_last * -torque, h)
        push(nodes, joint, at_joint * torque, h)
        energy += 0.5 * stiffness * error * error
    return energy


@kernel
def keep_on(nodes: Table64, slots: Indices, shape: Table64, stiffness: float, h: float) -> float:
    """`shape` has a point, a radius around it, and a projection that drops the free directions."""
    centre, radius, energy = load(shape, 0, 0), shape[0, 1], 0.0
    for slot in slots:
        offset = load(nodes, POSITION, slot) - centre
        error = load(shape, 0, 2) * offset.x + load(shape, 0, 3) * offset.y
        error += load(shape, 0, 4) * offset.z
        error -= unit(error) * radius
        error *= 1.0 / (1.0 + stiffness * h * h * nodes[INVERSE_MASS, slot])
        push(nodes, slot, error * -stiffness, h)
        energy += 0.5 * stiffness * dot(error, error)
    return energy


class Goal(Kind, ABC):
    @abstractmethod
    def on(self, buffer: NodeBuffer, built: Array, torn: Array) -> Constraint:
        """`built` is where the nodes began, (3, n). `torn` has the keys of broken springs."""


@declare
class Angle(Goal):
    """The angle at the middle one of three nodes. Its energy is stiffness × (error in rad)² / 2."""

    type = "angle"
    kernels = (bend,)
    nodes: NodeTriples = param(
        (), "Each is an end, the joint and the other end", limits=NOT_NEGATIVE
    )
    angle: Number | None = param(
        None, "Straight is 180; absent means as built", unit="°", limits=(0, 180)
    )
    stiffness: Number = param(
        10.0,
        "Torque over angle",
        unit="N·m/rad",
        limits=NOT_NEGATIVE,
        slider=(0, 1e4),
        logarithmic=True,
    )

    def on(self, buffer: NodeBuffer, built: Array, torn: Array) -> Constraint:
        triples = np.array(self.nodes, np.int64).reshape(-1, 3)
        triples = triples[~np.isin(pair_keys(triples[:, [[0, 1], [1, 2]]]), torn).any(axis=1)]
        a, b = (built.T[triples[:, end]] - built.T[triples[:, 1]] for end in (0, 2))
        rest = np.arctan2(np.linalg.norm(np.cross(a, b), axis=1), (a * b).sum(axis=1))
        if self.angle is not None:
            rest[:] = math.radians(self.angle)
        return partial(bend, buffer.nodes, buffer.slot[triples], rest, self.stiffness)


@declare
class _Locus(Goal, ABC):
    kernels = (keep_on,)
    nodes: NodeNumbers | None = param(
        None, "Those that it holds; absent means all", limits=NOT_NEGATIVE
    )
    position: Vector = param((0.0, 0.0, 0.0), "In the world", unit="m", slider=(-20, 20))
    stiffness: Number = param(
        1e4,
        "Force over distance from it",
        unit="N/m",
        limits=NOT_NEGATIVE,
        slider=(0, 1e8),
        logarithmic=True,
    )

    @abstractmethod
    def radius_and_projection(self) -> tuple[float, Array]: ...

    def on(self, buffer: NodeBuffer, built: Array, torn: Array) -> Constraint:
        slots = buffer.slot if self.nodes is None else buffer.slot[list(self.nodes)]
        radius, projection = self.radius_and_projection()
        shape = np.column_stack([self.position, np.full(3, radius), projection])
        return partial(keep_on, buffer.nodes, slots, np.ascontiguousarray(shape), self.stiffness)


def _onto(direction: Vector) -> Array:
    axis = np.array(unit(Vec(*direction)))
    return np.outer(axis, axis)


@declare
class OnLine(_Locus):
    """Nodes slide along a line through `position`."""

    type = "line"
    direction: Direction = param((1.0, 0.0, 0.0), "Along it", slider=(-1, 1))

    def radius_and_projection(self) -> tuple[float, Array]:
        return 0.0, np.eye(3) - _onto(self.direction)


@declare
class OnPlane(_Locus):
    """Nodes slide on a plane through `position`."""

    type = "plane"
    normal: Direction = param((0.0, 0.0, 1.0), "Across it", slider=(-1, 1))

    def radius_and_projection(self) -> tuple[float, Array]:
        return 0.0, _onto(self.normal)


@declare
class OnSphere(_Locus):
    """Nodes slide on a sphere around `position`."""

    type = "sphere"
    radius: Number = param(1.0, "Of the sphere", unit="m", limits=NOT_NEGATIVE, slider=(0, 10))

    def radius_and_projection(self) -> tuple[float, Array]:
        return self.radius, np.eye(3)


GOALS = Kinds(Angle, OnLine, OnPlane, OnSphere)
