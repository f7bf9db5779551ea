"""What measures read of a gas."""

import math
from collections.abc import Collection

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.forces.gas_drag import winds_at
from sandbox.simulation.gases import AIR_DENSITY
from sandbox.simulation.gauges import Gauge, Part
from sandbox.systems.gases.actor import GasActor
from sandbox.systems.gases.gas import Gas
from sandbox.systems.gases.layout import FUEL, HEAT, PRESSURE, SMOKE, WAS_SOLID
from sandbox.systems.gases.probing import row_of, velocity_of


class GasGauge(Gauge[GasActor]):
    """At a point, or with none the mean over its cells. Outside its box is the ambient air."""

    kinds = (Gas,)

    @classmethod
    def quantities(cls, settings: Gas, part: Part) -> Collection[str]:
        return "velocity", "speed", "temperature", "pressure", "smoke", "fuel"

    def velocity(self) -> Array:
        if self.part.point:
            return winds_at(self.subject.wind(), np.array(self.part.point)[:, None])[:, 0]
        mean: Array = self._velocities().mean(axis=0, dtype=float)
        return mean

    def speed(self) -> float:
        if self.part.point:
            return math.hypot(*self.velocity())
        return float(np.linalg.norm(self._velocities(), axis=1).mean(dtype=float))

    def temperature(self) -> float:
        return _mean(self._cells(HEAT))

    def smoke(self) -> float:
        return _mean(self._cells(SMOKE))

    def fuel(self) -> float:
        return _mean(self._cells(FUEL))

    def pressure(self) -> float:
        scale = AIR_DENSITY * self.subject.settings.side * self.subject.shared.clock.rate
        return _mean(self._cells(PRESSURE) * (1 - self._cells(WAS_SOLID))) * scale

    def _velocities(self) -> Array:
        return velocity_of(self.subject.settings, self.subject.cells).reshape(-1, 3)

    def _cells(self, row: int) -> Array:
        """A row's values in the cell that has the point, or in all."""
        gas, cell = self.subject.settings, list[slice]()
        for axis, place in enumerate(self.part.point or ()):
            share, count = (place - gas.position[axis]) / gas.size[axis] + 0.5, gas.resolution[axis]
            if not 0 <= share <= 1:
                return np.zeros(1)
            first = min(int(share * count), count - 1)
            cell.append(slice(first, first + 1))
        return row_of(gas, self.subject.cells, row)[tuple(cell)]


def _mean(values: Array) -> float:
    return float(values.item() if values.size == 1 else values.mean(dtype=float))
