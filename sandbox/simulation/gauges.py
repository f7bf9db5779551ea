"""Gauges: how a measure reads the objects of some kinds. A method gives each quantity."""

from collections.abc import Collection
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from sandbox.compute.arrays import Array

A = TypeVar("A")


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
AXES = "xyzw"


class Bins(NamedTuple):
    number: int
    low: float
    per_unit: float  # One over a bin's width.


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

    def histogram(self, quantity: str, component: str | None, bins: Bins) -> Array:
        """The share of all its parts in each bin, over the bin's width."""
        values = self.each(quantity)
        if component:
            is_length = component == "length"
            values = np.linalg.norm(values, axis=0) if is_length else values[AXES.index(component)]
        places = np.subtract(values, bins.low, dtype=float) * bins.per_unit
        inside = places[(places >= 0) & (places < bins.number)].astype(int)
        return np.bincount(inside, minlength=bins.number) * (bins.per_unit / (len(values) or 1))

    def forget(self) -> None:
        """Its subject may have changed. Until then, measures of it share the work of reading it."""
