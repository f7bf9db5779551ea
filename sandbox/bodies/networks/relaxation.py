"""A network's step. A vault would buckle if it were left to stand, so it hangs upward instead."""

from dataclasses import replace

import numpy as np

from sandbox.bodies.coupling import Coupling
from sandbox.bodies.explicit import PhaseSpace
from sandbox.bodies.networks.flattening import flattened
from sandbox.bodies.networks.rigging import rigging_of
from sandbox.bodies.spring_system import SpringSystem
from sandbox.core.arrays import Array
from sandbox.core.clock import Tick
from sandbox.forces.force import RATE

_EASING = 0.12  # s in which an anchor goes most of the way to a new place.


class _Relaxation(PhaseSpace):
    def __init__(self, system: SpringSystem, tick: Tick, coupling: Coupling) -> None:
        super().__init__([system], tick, coupling)
        self._system = system
        self._rigging = rigging = rigging_of(system.rig)
        self.substeps = rigging.substeps
        self._pull = rigging.loads.T / system.rig.structure.mass
        self._is_free = system.lightness > 0
        position, velocity = self._state
        way = (position[:, rigging.fixed] - rigging.places) * np.exp(-tick.length / _EASING)
        position[:, rigging.fixed] = rigging.places + way * (abs(way) > 1e-9)
        velocity[:, rigging.loose] = 0

    def derivative(self, time: float) -> Array:
        system, rigging, change = self._system, self._rigging, super().derivative(time)
        if rigging.body.vault:
            position, velocity = self._state
            sample = system.sample(position, velocity, time, self._during, system.state.age)
            change[1] -= self._pull + 2 * system.field(sample)[:RATE]
        else:
            change[1] += self._pull
        change[1] = (change[1] * rigging.agility - rigging.damping * change[0]) * self._is_free
        return change


def relax(system: SpringSystem, tick: Tick, coupling: Coupling) -> None:
    before = system.state
    system.state = replace(before, position=before.surface)
    space = _Relaxation(system, tick, coupling)
    (stride, failure), system.state = space.integrate(), before
    if failure:
        system.fail(failure)
        return
    surface, velocity = space.get_state()
    after = flattened(before, surface, rigging_of(system.rig))
    system.state = replace(before, stride=stride, time=tick.end, flattening=after.flattening)
    system.finish(tick, after.position, velocity, None)
