import math
from collections.abc import Mapping, Set
from typing import Annotated

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.maths.vec import UP, Vec, cross, length, unit
from sandbox.schema.declarations import LARGEST, NOT_NEGATIVE, declare, param
from sandbox.schema.values import Integer, Number, Vector
from sandbox.systems.bodies.constraints.goals import Angle, Goal
from sandbox.systems.bodies.drawing import BODY_DRAWINGS, BodyDrawing, Tubes
from sandbox.systems.bodies.kinds.material import Material, modulus, shares
from sandbox.systems.bodies.pins import Pins, or_by_rule
from sandbox.systems.bodies.structure import Structure

_END_NODES = {"start": 0, "end": -1}


@declare
class Rope(Material):
    """A line of equal links. One that is longer than its span starts as a hanging arc."""

    type = "rope"
    place_keys = ("position", "rotation", "start", "end")
    can_have_tethers = True
    structure_keys = frozenset({"start", "end", "length", "links"})
    kernels = Angle.kernels
    start: Vector = param((-1.0, 0.0, 0.0), "Node 0, from `position`", unit="m", slider=(-10, 10))
    end: Vector = param((1.0, 0.0, 0.0), "The last node, likewise", unit="m", slider=(-10, 10))
    length: Number | None = param(
        None, "At rest; absent means its span", unit="m", limits=(1e-6, 1e9), slider=(0.2, 30)
    )
    links: Integer = param(32, "Springs in it", limits=(1, 100_000), slider=(1, 200))
    pins: Annotated[Pins, or_by_rule("start", "end", "ends")] = param(
        (), "Nodes that are held", limits=NOT_NEGATIVE
    )
    stiffness: Number = modulus(1e5, "Force over strain", "N", most=1e7, least=1)
    bend: Number = modulus(0.0, "Torque over curvature; it makes a rod", "N·m²", most=100)
    draw: Annotated[BodyDrawing, BODY_DRAWINGS] = param(Tubes(), "The way to draw it")

    @property
    def node_count(self) -> int:
        return self.links + 1

    @property
    def most_springs(self) -> int:
        return self.links

    def moves_by_pins(self, keys: Set[str], pinned: Array) -> bool:
        return all(key in _END_NODES and pinned[_END_NODES[key]] for key in keys)

    def build(self) -> Structure:
        node, link = np.arange(self.node_count), self._link
        position = self._arc()
        springs = self.springs_of(
            position, np.stack([node[:-1], node[1:]], 1), self.stiffness / link
        )
        springs.rest_length[:] = link
        mass = shares(self.node_count) * (self.total_mass / self.links)
        return Structure(position, mass, springs, spacing=link, tethers="along springs")

    def all_goals(self) -> tuple[Goal, ...]:
        if not self.bend:
            return self.goals
        joints = tuple((k - 1, k, k + 1) for k in range(1, self.links))
        stiffness = min(self.bend / self._link, LARGEST)
        return (*self.goals, Angle(nodes=joints, angle=180, stiffness=stiffness))

    def nodes_by_rule(self, position: Array) -> Mapping[str, Array]:
        ends = np.array([0, self.links])
        return {"start": ends[:1], "end": ends[1:], "ends": ends}

    @property
    def _link(self) -> float:
        return max(self.length or math.dist(self.start, self.end), 1e-6) / self.links

    def _arc(self) -> Array:
        chord = Vec(*self.end) - Vec(*self.start)
        if self.links == 1 or self._link * self.links <= length(chord) * (1 + 1e-12):
            return np.linspace(self.start, self.end, self.node_count)
        low, high = 0.0, math.tau / self.links  # Bisect for the turn at each joint.
        for _ in range(60):
            turn = (low + high) / 2
            span = self._link * math.sin(self.links * turn / 2) / math.sin(turn / 2)
            low, high = (turn, high) if span > length(chord) else (low, turn)
        along = unit(chord) if length(chord) else Vec(1.0, 0.0, 0.0)
        rising = unit(cross(cross(along, UP if abs(along.y) < 0.9999 else Vec(1, 0, 0)), along))
        heading = turn * (np.arange(self.links)[:, None] - (self.links - 1) / 2)
        steps = self._link * (np.cos(heading) * along + np.sin(heading) * rising)
        return np.cumsum([self.start, *steps], axis=0)
