"""From a measure to a function that reads it. Gauges do the reading, so no system is named."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.scene.measures.measure import AXES, Measure
from sandbox.scene.measures.rules import section_of
from sandbox.schema.objects import MOVING
from sandbox.simulation.energy import Energy
from sandbox.simulation.gauges import OF_ALL_SYSTEMS, QUANTITIES, Gauge, Part
from sandbox.systems.registry import gauge_for
from sandbox.world.runtime import Runtime

Read = Callable[[], Any]
EnergyOf = Callable[[str | None], Energy]


class Reader(NamedTuple):
    read: Read  # After a step.
    prepare: Callable[[], None] | None = None  # Before it, for a rate of change.


def reader_of(measure: Measure, runtime: Runtime, energy: EnergyOf) -> Reader:
    """It holds until the scene is edited, or the world restored."""
    quantity, name, component = measure.quantity, measure.of, measure.component
    if quantity in OF_ALL_SYSTEMS:
        part = "total" if quantity == "energy" else "potential"
        return Reader(lambda: getattr(energy(name), part))
    if name is None:
        reader = Reader(_sum_over_world(runtime, quantity, measure.part))
    else:
        gauge = gauge_of(measure, runtime)
        if bins := measure.bins:
            return Reader(lambda: density(gauge.each(quantity), component, bins, *measure.range))
        if hasattr(gauge, quantity):
            reader = Reader(getattr(gauge, quantity))
        else:
            reader = _rate_of(getattr(gauge, QUANTITIES[quantity].rate_of), runtime)
    read = reader.read
    if component == "length":
        return reader._replace(read=lambda: math.hypot(*read().tolist()))
    if component:
        axis = AXES.index(component)
        return reader._replace(read=lambda: read()[axis])
    return reader


def density(values: Array, component: str | None, bins: int, low: float, high: float) -> Array:
    """(bins,): the share of all the values in each, over its width. Those outside count too."""
    if component == "length":
        values = np.linalg.norm(values.astype(float), axis=0)
    elif component:
        values = values[AXES.index(component)]
    per_unit = bins / (high - low)
    places = np.subtract(values, low, dtype=float) * per_unit
    counts = np.bincount(places[(places >= 0) & (places < bins)].astype(int), minlength=bins)
    return counts * (per_unit / max(len(values), 1))


def gauge_of(measure: Measure, runtime: Runtime) -> Gauge[Any]:
    """For a measure of one object."""
    section, name = str(section_of(runtime.scene, measure)), str(measure.of)
    owner = runtime.owner_of(section, name)
    subject = owner.actors[name] if owner else (runtime.shared, name)
    return gauge_for(getattr(runtime.scene, section)[name])(subject, measure.part)


def _rate_of(read: Read, runtime: Runtime) -> Reader:
    before = np.zeros(3)

    def prepare() -> None:
        before[:] = read()

    return Reader(lambda: (read() - before) * runtime.shared.clock.rate, prepare)


def _sum_over_world(runtime: Runtime, quantity: str, part: Part) -> Read:
    """Of all emitters, and all bodies that are on. Effects bring emitters between edits."""
    zero = np.zeros(3) if QUANTITIES[quantity].width == 3 else 0.0
    systems, reads = list(runtime.systems_of(*MOVING)), dict[Any, Read | None]()

    def read() -> Any:
        total = zero
        for system in systems:
            for actor in system.actors.values():
                if actor not in reads:
                    gauge = gauge_for(actor.settings)
                    has_it = quantity in gauge.quantities(actor.settings, part)
                    reads[actor] = getattr(gauge(actor, part), quantity) if has_it else None
                if (own := reads[actor]) and (actor.settings.enabled or system.section != "bodies"):
                    total = total + own()
        return total

    return read
