"""A network's step. A vault would buckle if it were left to stand, so it hangs upward instead."""

from dataclasses import replace

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.forces.force import RATE
from sandbox.simulation.clock import Tick
from sandbox.systems.bodies.explicit import PhaseSpace
from sandbox.systems.bodies.networks.flattening import flattened
from sandbox.systems.bodies.networks.solver_data import network_data_of
from sandbox.systems.bodies.soft_body import SoftBody

_EASING = 0.12  # s in which an anchor goes most of the way to a new place.


class _Relaxation(PhaseSpace):
    def __init__(self, actor: SoftBody, tick: Tick) -> None:
        super().__init__([actor], tick)
        self._actor = actor
        self._network = network = network_data_of(actor.solver_data)
        self.substeps = network.substeps
        self._pull = network.loads.T / actor.solver_data.structure.mass
        self._is_free = actor.inverse_mass > 0
        position, velocity = self._state
        way = (position[:, network.fixed] - network.places) * np.exp(-tick.length / _EASING)
        position[:, network.fixed] = network.places + way * (abs(way) > 1e-9)
        velocity[:, network.loose] = 0

    def derivative(self, time: float) -> Array:
        actor, network, change = self._actor, self._network, super().derivative(time)
        if network.body.vault:
            position, velocity = self._state
            sample = actor.sample(position, velocity, time, self._during, actor.state.age)
            change[1] -= self._pull + 2 * actor.field(sample)[:RATE]
        else:
            change[1] += self._pull
        change[1] = (change[1] * network.mass_ratio - network.damping * change[0]) * self._is_free
        return change


def relax(actor: SoftBody, tick: Tick) -> None:
    before = actor.state
    actor.state = before.moved(before.surface)
    space = _Relaxation(actor, tick)
    (adaptive_step, failure), actor.state = space.integrate(), before
    if failure:
        actor.fail(failure)
        return
    surface, velocity = space.get_state()
    after = flattened(before, surface, network_data_of(actor.solver_data))
    actor.state = replace(
        before,
        adaptive_step=adaptive_step,
        time=tick.end,
        flattening=after.flattening,
        forming=None,
    )
    actor.finish(tick, after.position, velocity, None)
