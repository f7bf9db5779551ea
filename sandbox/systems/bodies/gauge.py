"""What measures read of a soft body."""

import math
from collections.abc import Collection

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.geometry.mesh import pair_keys
from sandbox.maths.vec import Vec
from sandbox.simulation.gauges import Part
from sandbox.simulation.point_sums import Points
from sandbox.simulation.points_gauge import Point, PointsGauge, points_from
from sandbox.systems.bodies.body import Body
from sandbox.systems.bodies.model import BodyModel
from sandbox.systems.bodies.soft_body import SoftBody
from sandbox.systems.bodies.structure import Springs

_OF_SPRINGS = ("tension", "length", "strain")
_SPRING_COUNT = "_spring_count"  # Cached on a body.


class SoftBodyGauge(PointsGauge[SoftBody]):
    """A spring keeps the number that it is built with. Without one, the greatest value is read."""

    kinds, part_name = (Body,), "node"
    binned = (*PointsGauge.binned, *_OF_SPRINGS)
    _found: tuple[Springs | None, int] = None, -1  # The springs that were left, and its row.

    @classmethod
    def quantities(cls, settings: Body, part: Part) -> Collection[str]:
        if part.spring is not None:
            return _OF_SPRINGS
        return *super().quantities(settings, part), *_OF_SPRINGS * (part.number is None)

    @classmethod
    def spring_count(cls, settings: Body) -> int:
        if _SPRING_COUNT not in (cache := vars(settings)):
            cache[_SPRING_COUNT] = len(BodyModel(settings).structure.springs.ends)
        return int(cache[_SPRING_COUNT])

    def points(self) -> Points:
        nodes = self.subject.state.nodes
        return points_from(nodes.position, nodes.velocity, self.subject.model.structure.mass)

    def point(self, number: int) -> Point:
        nodes, mass = self.subject.state.nodes, self.subject.model.structure.mass
        position, velocity = nodes.position[:, number].tolist(), nodes.velocity[:, number].tolist()
        return Vec(*position), Vec(*velocity), mass.item(number)

    def tension(self) -> float:
        if self.part.spring is None:
            return self._greatest("tension")
        return float(self.subject.tension()[row]) if (row := self._row()) >= 0 else 0.0

    def length(self) -> float:
        if self.part.spring is None:
            return self._greatest("length")
        if (row := self._row()) < 0:
            return math.nan
        (a, b), position = self._springs.ends[row].tolist(), self.subject.state.position
        return math.dist(position[:, a].tolist(), position[:, b].tolist())

    def strain(self) -> float:
        if self.part.spring is None:
            return self._greatest("strain")
        rest_length = float(self._springs.rest_length[row]) if (row := self._row()) >= 0 else 0
        return self.length() / rest_length - 1 if rest_length else math.nan

    def each(self, quantity: str) -> Array:
        if quantity not in _OF_SPRINGS:
            return super().each(quantity)
        if quantity == "tension":
            return self.subject.tension()
        a, b = self.subject.state.position.T[self._springs.ends.T]
        values: Array = np.linalg.norm(b - a, axis=1)
        if quantity == "strain":
            rest_length = self._springs.rest_length
            values = values[rest_length > 0] / rest_length[rest_length > 0] - 1
        return values

    @property
    def _springs(self) -> Springs:
        return self.subject.solver_data.structure.springs

    def _greatest(self, quantity: str) -> float:
        """By size, with its sign."""
        values = self.each(quantity)
        return float(values[abs(values).argmax()]) if len(values) else math.nan

    def _row(self) -> int:
        """Of its spring among those that are left, or -1 once it has torn."""
        number, left = self.part.spring or 0, self._springs
        if self._found[0] is not left:
            built = pair_keys(self.subject.model.structure.springs.ends)
            is_left = np.isin(built, pair_keys(left.ends))
            exists = number < len(built) and is_left[number]
            self._found = left, int(is_left[:number].sum()) if exists else -1
        return self._found[1]
