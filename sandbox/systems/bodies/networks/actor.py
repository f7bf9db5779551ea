"""A network at run time: a soft body that finds its form by dynamic relaxation or in rounds."""

from sandbox.compute.arrays import Array
from sandbox.errors import SandboxError
from sandbox.simulation.clock import Tick
from sandbox.simulation.energy import Energy
from sandbox.systems.bodies.kinds.network import Network
from sandbox.systems.bodies.networks.forming import (
    form_round,
    relaxed_form,
    settle_form,
    stored_energy,
)
from sandbox.systems.bodies.networks.relaxation import relax
from sandbox.systems.bodies.networks.statics import Form, form_of, settle
from sandbox.systems.bodies.soft_body import SoftBody


class NetworkBody(SoftBody):
    settings: Network

    @property
    def may_meet_features(self) -> bool:
        return False

    def step_alone(self, tick: Tick) -> bool:
        (form_round if self.settings.has_design else relax)(self, tick)
        return True

    def form(self) -> Form:
        return relaxed_form(self) if self.settings.has_design else form_of(self)

    def settle(self) -> None:
        (settle_form if self.settings.has_design else settle)(self)

    def energy(self) -> Energy:
        if not self.settings.has_design:
            return super().energy()
        state, time = self.state, self.shared.clock.time
        sample = self.sample(state.position, state.velocity, time, (time, time), state.age)
        return Energy(0.0, stored_energy(self) + float(self.forces.potential(sample)))

    def tension(self) -> Array:
        return self.form().shape.forces.copy() if self.settings.has_design else super().tension()


def as_network(actor: SoftBody) -> NetworkBody:
    if not isinstance(actor, NetworkBody):
        kind = actor.settings.type
        raise SandboxError(f'"{actor.name}" is a {kind}, and only a network has a form')
    return actor
