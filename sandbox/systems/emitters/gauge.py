"""What measures read of an emitter."""

import math
from collections.abc import Collection

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.simulation.gauges import Part, PointsGauge, Value
from sandbox.systems.emitters.actor import EmitterActor
from sandbox.systems.emitters.emitter import Emitter


class EmitterGauge(PointsGauge[EmitterActor]):
    """One particle is known by its id."""

    kinds, part_name = (Emitter,), "particle"
    binned = (*PointsGauge.binned, "age")
    _last_column = 0

    @classmethod
    def quantities(cls, settings: Emitter, part: Part) -> Collection[str]:
        return *super().quantities(settings, part), "age"

    @classmethod
    def part_count(cls, settings: Emitter) -> float:
        return math.inf

    def vectors(self, name: str) -> Array:
        return self.subject.particles[name]

    def masses(self) -> float:
        return self.subject.settings.mass

    def column(self) -> int | None:
        if self.part.number is None:
            return None
        ids, last = self.subject.particles["id"][0], self._last_column
        if not (last < len(ids) and ids[last] == self.part.number):
            if not len(found := np.flatnonzero(ids == self.part.number)):
                return -1
            self._last_column = int(found[0])
        return self._last_column

    def kinetic_energy(self) -> Value:
        return 0.0 if self.subject.is_rooted else super().kinetic_energy()

    def count(self) -> float:
        return self.subject.count

    def age(self) -> float:
        ages = self.each("age")
        if (column := self.column()) is None:
            return float(ages.sum(dtype=float)) / (len(ages) or math.nan)
        return float(ages[column]) if column >= 0 else math.nan

    def each(self, quantity: str) -> Array:
        return self.vectors("age").ravel() if quantity == "age" else super().each(quantity)
