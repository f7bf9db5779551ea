"""Gauges: how a measure reads the objects of some kinds. A method gives each quantity."""

import math
from collections.abc import Collection
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.maths.vec import ZERO

A = TypeVar("A")
Value = float | Array  # Of one sample: a number, or (width,).


class Quantity(NamedTuple):
    unit: str
    width: int = 1
    rate_of: str = ""  # It is the change of this other one in a step, over the step's length.


QUANTITIES = {
    "position": Quantity("m", 3),
    "velocity": Quantity("m/s", 3),
    "speed": Quantity("m/s"),
    "acceleration": Quantity("m/s²", 3, "velocity"),
    "distance": Quantity("m"),
    "angle": Quantity("°"),
    "spin": Quantity("°/s", 3),
    "orientation": Quantity("", 4),
    "momentum": Quantity("kg m/s", 3),
    "angular_momentum": Quantity("kg m²/s", 3),
    "force": Quantity("N", 3, "momentum"),
    "torque": Quantity("N m", 3, "angular_momentum"),
    "energy": Quantity("J"),
    "kinetic_energy": Quantity("J"),
    "potential_energy": Quantity("J"),
    "count": Quantity(""),
    "age": Quantity("s"),
    "tension": Quantity("N"),
    "length": Quantity("m"),
    "strain": Quantity(""),
    "temperature": Quantity("K"),
    "pressure": Quantity("Pa"),
    "smoke": Quantity(""),
    "fuel": Quantity(""),
}
OF_ALL_SYSTEMS = ("energy", "potential_energy")  # Mutual forces have a part, so no gauge has these.
OF_MOTION = ("position", "velocity", "speed", "acceleration", "distance", "angle")
OF_MASS = ("momentum", "angular_momentum", "force", "torque", "kinetic_energy")


class Part(NamedTuple):
    """Which of an object is read. None means all of it."""

    number: int | None = None  # Of a node, a piece, a particle or a joint.
    spring: int | None = None
    point: tuple[float, float, float] | None = None  # m


class Gauge(Generic[A]):
    """It changes no state. A quantity is NaN while its part does not exist."""

    kinds: ClassVar[tuple[type, ...]] = ()  # The declarations of the objects that it reads.
    part_name: ClassVar[str] = ""  # What `index` counts, if anything.
    binned: ClassVar[Collection[str]] = ()  # The quantities that `each` gives.

    def __init__(self, subject: A, part: Part) -> None:
        self.subject, self.part = subject, part

    @classmethod
    def quantities(cls, settings: Any, part: Part) -> Collection[str]:
        """It has a method for each, unless that is a rate or one of `OF_ALL_SYSTEMS`."""
        return ()

    @classmethod
    def part_count(cls, settings: Any) -> float:
        return 0

    @classmethod
    def spring_count(cls, settings: Any) -> int:
        return 0

    def each(self, quantity: str) -> Array:
        """(n,) or (3, n): a value for every part, for a histogram."""
        raise NotImplementedError


class PointsGauge(Gauge[A]):
    """Of point masses. Means are weighted by mass, so a position is their centre of mass."""

    binned: ClassVar[Collection[str]] = (*OF_MOTION[:3], "distance", "kinetic_energy")

    @classmethod
    def quantities(cls, settings: Any, part: Part) -> Collection[str]:
        return *OF_MOTION, *OF_MASS, *(*OF_ALL_SYSTEMS, "count") * (part.number is None)

    @classmethod
    def part_count(cls, settings: Any) -> float:
        return int(settings.node_count)

    def vectors(self, name: str) -> Array:
        """(3, n): every `position` or `velocity`."""
        raise NotImplementedError

    def masses(self) -> Value:
        """In kg: one for all, or (n,)."""
        return 1.0

    def column(self) -> int | None:
        """Of the one that is read, or -1 if it does not exist."""
        return self.part.number

    def position(self) -> Array:
        return self._mean(self._chosen("position"))

    def velocity(self) -> Array:
        return self._mean(self._chosen("velocity"))

    def speed(self) -> Value:
        velocity = self._chosen("velocity")
        if velocity.ndim == 1:
            return math.hypot(*velocity.tolist())
        return self._mean(np.sqrt(_squares(velocity)))

    def distance(self) -> float:
        return math.dist(self.position().tolist(), self.part.point or ZERO)

    def angle(self) -> float:
        """From straight down, toward +X."""
        (x, y, _), pivot = self.position().tolist(), self.part.point or ZERO
        return math.degrees(math.atan2(x - pivot[0], pivot[1] - y))

    def momentum(self) -> Array:
        return self._total(self._chosen("velocity"))

    def angular_momentum(self) -> Array:
        x, y, z = (self._chosen("position").T - np.array(self.part.point or ZERO)).T
        u, v, w = self._chosen("velocity")
        return self._total(np.array([y * w - z * v, z * u - x * w, x * v - y * u]))

    def kinetic_energy(self) -> Value:
        return float(self._total(_squares(self._chosen("velocity")))) / 2

    def count(self) -> float:
        return len(self.vectors("position")[0])

    def each(self, quantity: str) -> Array:
        if quantity in ("position", "velocity"):
            return self.vectors(quantity)
        if quantity == "distance":
            offsets = self.vectors("position") - np.reshape(self.part.point or ZERO, (3, 1))
            return np.sqrt(_squares(offsets))
        squares = _squares(self.vectors("velocity"))
        return np.sqrt(squares) if quantity == "speed" else squares * self.masses() / 2

    def _chosen(self, name: str) -> Array:
        """(3,) for one, or (3, n) for all."""
        if (column := self.column()) is None:
            return self.vectors(name)
        return self.vectors(name)[:, column] if column >= 0 else np.full(3, np.nan)

    def _mean(self, values: Array) -> Array:
        if self.part.number is not None:
            return values
        if isinstance(mass := self.masses(), np.ndarray):
            mean: Array = values.dot(mass) / np.add.reduce(mass)
        else:
            mean = np.add.reduce(values, -1, float) / (values.shape[-1] or np.nan)
        return mean

    def _total(self, values: Array) -> Array:
        """The sum of mass × values."""
        mass, number = self.masses(), self.part.number
        if isinstance(mass, np.ndarray):
            return values.dot(mass) if number is None else values * float(mass[number])
        return (np.add.reduce(values, -1, float) if number is None else values) * mass


def _squares(vectors: Array) -> Array:
    """Of lengths, along the first axis. In float32 they could overflow."""
    squares: Array = np.add.reduce(np.square(vectors, dtype=float))
    return squares
