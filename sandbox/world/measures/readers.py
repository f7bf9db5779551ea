"""From measures to functions that read them. Gauges do the reading, so no system is named."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from sandbox.maths.vec import ZERO, Vec
from sandbox.scene.measures.measure import Measure
from sandbox.scene.measures.rules import section_of
from sandbox.simulation.energy import Energy
from sandbox.simulation.gauges import AXES, OF_ALL_SYSTEMS, QUANTITIES, Bins, Gauge, Part
from sandbox.simulation.system import Actor
from sandbox.systems.registry import gauge_for
from sandbox.world.runtime import Runtime

Read = Callable[[], Any]


class Readers:
    """They hold until the scene is edited, or the world restored. Those of one thing share work."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._gauges: dict[tuple[object, Part], Gauge[Any]] = {}
        # For sums over the world. Effects come and go between edits, so these last for one reading.
        self._passing: dict[tuple[object, Part], Gauge[Any]] = {}
        self._energies: dict[str | None, Energy] = {}
        self._before: dict[Read, Vec] = {}  # What has its rate of change measured.

    def add(self, measure: Measure) -> Read:
        """A function that gives the numbers of a sample."""
        quantity, component = measure.quantity, measure.component
        if quantity in OF_ALL_SYSTEMS:
            read: Read = partial(self._energy, measure.of, quantity == "energy")
        elif measure.of is None:
            read = partial(self._sum_over_world, quantity, measure.part)
        elif measure.bins:
            low, high = measure.range
            bins = Bins(measure.bins, low, measure.bins / (high - low))
            histogram = self.gauge_of(measure).histogram
            return lambda: histogram(quantity, component, bins).tolist()
        elif hasattr(gauge := self.gauge_of(measure), quantity):
            read = getattr(gauge, quantity)
        else:
            changing = getattr(gauge, QUANTITIES[quantity].rate_of)
            read, self._before[changing] = partial(self._rate_of, changing), ZERO
        if component == "length":
            return lambda: (math.hypot(*read()),)
        if component:
            axis = AXES.index(component)
            return lambda: (read()[axis],)
        return (lambda: (read(),)) if measure.is_number else read

    def gauge_of(self, measure: Measure) -> Gauge[Any]:
        """For a measure of one object."""
        runtime = self._runtime
        section, name = str(section_of(runtime.scene, measure)), str(measure.of)
        owner = runtime.owner_of(section, name)
        subject = owner.actors[name] if owner else (runtime.shared, name)
        if (key := (subject, measure.part)) not in self._gauges:
            self._gauges[key] = gauge_for(getattr(runtime.scene, section)[name])(*key)
        return self._gauges[key]

    def before_step(self) -> None:
        if self._before:
            self.forget()
            self._before = {read: read() for read in self._before}

    def forget(self) -> None:
        """The world has changed."""
        self._energies.clear()
        self._passing.clear()
        for gauge in self._gauges.values():
            gauge.forget()

    def _energy(self, name: str | None, is_total: bool) -> float:
        if name not in self._energies:
            self._energies[name] = self._runtime.energy(name)
        return self._energies[name].total if is_total else self._energies[name].potential

    def _rate_of(self, read: Callable[[], Vec]) -> Vec:
        return (read() - self._before[read]) * self._runtime.shared.clock.rate

    def _sum_over_world(self, quantity: str, part: Part) -> Any:
        """Of all emitters, and all bodies that are on."""
        total = ZERO if QUANTITIES[quantity].width == 3 else 0.0
        bodies = self._runtime.actors("bodies").values()
        actors: list[Actor[Any]] = [each for each in bodies if each.settings.enabled]
        for actor in (*self._runtime.actors("emitters").values(), *actors):
            key = actor, part
            if not (gauge := self._gauges.get(key) or self._passing.get(key)):
                gauge = self._passing[key] = gauge_for(actor.settings)(*key)
            if quantity in gauge.quantities(actor.settings, part):
                total += getattr(gauge, quantity)()
        return total
