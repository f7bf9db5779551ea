"""What measures read of an emitter."""

import math
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.compute.particles import AGE, POSITION, VELOCITY
from sandbox.errors import GpuError
from sandbox.maths.vec import Vec
from sandbox.simulation.gauges import Part
from sandbox.simulation.point_sums import Binning, Points
from sandbox.simulation.points_gauge import Point, PointsGauge
from sandbox.systems.emitters.actor import EmitterActor
from sandbox.systems.emitters.emitter import Emitter
from sandbox.systems.emitters.gpu.sums import counts_on_gpu, particle_on_gpu, sums_on_gpu


class EmitterGauge(PointsGauge[EmitterActor]):
    """One particle is known by its id."""

    kinds, part_name = (Emitter,), "particle"
    binned = (*PointsGauge.binned, "age")
    _column = 0  # Where its particle was last found.

    @classmethod
    def quantities(cls, settings: Emitter, part: Part) -> Collection[str]:
        return *super().quantities(settings, part), "age"

    @classmethod
    def part_count(cls, settings: Emitter) -> float:
        return math.inf

    def points(self) -> Points:
        pool = self.subject.particles
        return Points(pool.table, pool.table, VELOCITY, pool.count, np.array([self._mass]))

    def point(self, number: int) -> Point:
        rows = self._particle(number)
        return Vec(*rows[POSITION:VELOCITY]), Vec(*rows[VELOCITY:AGE]), self._mass

    def sums(self) -> Array:
        found = self._on_gpu(sums_on_gpu, self._mass)
        return super().sums() if found is None else found

    def counts(self, binning: Binning, bins: int) -> Array:
        found = self._on_gpu(counts_on_gpu, self._mass, binning, bins)
        return super().counts(binning, bins) if found is None else found

    def kinetic_energy(self) -> float:
        return 0.0 if self.subject.is_rooted else super().kinetic_energy()

    def count(self) -> float:
        return self.subject.count

    def age(self) -> float:
        if self.part.number is not None:
            return self._particle(self.part.number)[AGE]
        return float(self.each("age").sum(dtype=float)) / (self.count() or math.nan)

    def each(self, quantity: str) -> Array:
        return (
            self.subject.particles["age"].ravel() if quantity == "age" else super().each(quantity)
        )

    @property
    def _mass(self) -> float:
        return self.subject.settings.mass

    def _particle(self, number: int) -> list[float]:
        """Its rows up to its age. They are NaN unless it is alive."""
        if (rows := self._on_gpu(particle_on_gpu, number)) is None:
            pool = self.subject.particles
            ids = pool["id"][0]
            if not (self._column < len(ids) and ids[self._column] == number):
                if not len(found := np.flatnonzero(ids == number)):
                    return [math.nan] * (AGE + 1)
                self._column = int(found[0])
            rows = pool.table[: AGE + 1, self._column]
        values: list[float] = rows.tolist()
        return values

    def _on_gpu(self, work: Callable[..., Array], *arguments: Any) -> Array | None:
        """None if the CPU has to do it. A card that is full must not change where things step."""
        if self.subject.gpu:
            with suppress(GpuError):
                return work(self.subject.gpu.pool, *arguments)
        return None
