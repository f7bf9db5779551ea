"""The gauge of whatever is made of point masses."""

import math
from collections.abc import Collection
from typing import Any, ClassVar, TypeVar

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.maths.vec import ZERO, Vec, cross
from sandbox.simulation import point_sums as sums
from sandbox.simulation.gauges import OF_ALL_SYSTEMS, Bins, Gauge, Part
from sandbox.simulation.point_sums import Binning, Points
from sandbox.simulation.system import Actor

A = TypeVar("A", bound=Actor[Any])
Point = tuple[Vec, Vec, float]  # A position, a velocity and a mass.

OF_MOTION = ("position", "velocity", "speed", "acceleration", "distance", "angle")
OF_MASS = ("momentum", "angular_momentum", "force", "torque", "kinetic_energy")
_BINNED = ("position", "velocity", "speed", "distance", "kinetic_energy")
_TAKEN = {"x": 0, "y": 1, "z": 2, "kinetic_energy": sums.HALF_SQUARE}


class PointsGauge(Gauge[A]):
    """Means are weighted by mass, so a position is their centre of mass."""

    binned: ClassVar[Collection[str]] = _BINNED
    _known: tuple[Point, list[float]] | None = None

    @classmethod
    def quantities(cls, settings: Any, part: Part) -> Collection[str]:
        return *OF_MOTION, *OF_MASS, *(*OF_ALL_SYSTEMS, "count") * (part.number is None)

    @classmethod
    def part_count(cls, settings: Any) -> float:
        return int(settings.node_count)

    def points(self) -> Points:
        raise NotImplementedError

    def point(self, number: int) -> Point:
        position, velocity, row, _, mass = self.points()
        vectors = position[:3, number].tolist(), velocity[row : row + 3, number].tolist()
        return Vec(*vectors[0]), Vec(*vectors[1]), mass.item(number if len(mass) > 1 else 0)

    def sums(self) -> Array:
        return sums.sums_of(self.points(), self.subject.shared.scheduler)

    def counts(self, binning: Binning, bins: int) -> Array:
        return sums.counts_of(self.points(), binning, bins, self.subject.shared.scheduler)

    def forget(self) -> None:
        self._known = None

    def position(self) -> Vec:
        return self._read()[0][0]

    def velocity(self) -> Vec:
        return self._read()[0][1]

    def speed(self) -> float:
        (_, velocity, mass), totals = self._read()
        return totals[sums.SPEED] / (mass or math.nan) if totals else math.hypot(*velocity)

    def distance(self) -> float:
        return math.dist(self.position(), self.part.point or ZERO)

    def angle(self) -> float:
        """From straight down, toward +X."""
        x, y, _ = self.position() - Vec(*self.part.point or ZERO)
        return math.degrees(math.atan2(x, -y))

    def momentum(self) -> Vec:
        _, velocity, mass = self._read()[0]
        return velocity * mass if mass else ZERO

    def angular_momentum(self) -> Vec:
        (position, _, _), totals = self._read()
        own = Vec(*totals[sums.TURNING :]) if totals else cross(position, self.momentum())
        return own - cross(Vec(*self.part.point or ZERO), self.momentum())

    def kinetic_energy(self) -> float:
        (_, (x, y, z), mass), totals = self._read()
        return (totals[sums.SQUARE] if totals else mass * (x * x + y * y + z * z)) / 2

    def count(self) -> float:
        return self.points().size

    def each(self, quantity: str) -> Array:
        position, velocity, row, size, mass = self.points()
        if quantity in ("position", "distance"):
            vectors = position[:3, :size].astype(float)
        else:
            vectors = velocity[row : row + 3, :size].astype(float)
        if quantity in ("position", "velocity"):
            return vectors
        squares = np.square(vectors - np.reshape(self._origin(quantity), (3, 1))).sum(axis=0)
        values: Array = squares * mass / 2 if quantity == "kinetic_energy" else np.sqrt(squares)
        return values

    def histogram(self, quantity: str, component: str | None, bins: Bins) -> Array:
        if quantity not in _BINNED:
            return super().histogram(quantity, component, bins)
        taken = _TAKEN.get(component or quantity, sums.LENGTH)
        is_of_velocity = quantity not in ("position", "distance")
        binning = Binning(is_of_velocity, self._origin(quantity), taken, bins.low, bins.per_unit)
        return self.counts(binning, bins.number) * (bins.per_unit / (self.count() or 1))

    def _origin(self, quantity: str) -> Vec:
        return Vec(*self.part.point) if self.part.point and quantity == "distance" else ZERO

    def _read(self) -> tuple[Point, list[float]]:
        """Its one point, or else the centre of them all, with their sums."""
        if self._known:
            return self._known
        if self.part.number is not None:
            self._known = self.point(self.part.number), []
            return self._known
        totals = self.sums().tolist()
        share = 1 / (totals[sums.MASS] or math.nan)
        position, velocity = (Vec(*totals[k : k + 3]) * share for k in (sums.PLACE, sums.MOMENTUM))
        self._known = (position, velocity, totals[sums.MASS]), totals
        return self._known


def points_from(position: Array, velocity: Array, mass: Array | float) -> Points:
    """From (3, n) arrays of any layout."""
    position, velocity = (
        np.ascontiguousarray(position, float),
        np.ascontiguousarray(velocity, float),
    )
    return Points(
        position, velocity, 0, position.shape[1], np.array(mass, float, copy=None, ndmin=1)
    )
