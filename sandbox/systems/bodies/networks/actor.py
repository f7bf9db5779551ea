"""A network at run time: a soft body that finds its form by dynamic relaxation or in rounds."""

from sandbox.compute.arrays import Array
from sandbox.errors import SandboxError
from sandbox.simulation.clock import Tick
from sandbox.systems.bodies.kinds.network import Network
from sandbox.systems.bodies.networks.forming import form_round, relaxed_form, settle_form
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

    def tension(self) -> Array:
        return self.form().shape.forces.copy() if self.settings.has_design else super().tension()


def as_network(actor: SoftBody) -> NetworkBody:
    if not isinstance(actor, NetworkBody):
        kind = actor.settings.type
        raise SandboxError(f'"{actor.name}" is a {kind}, and only a network has a form')
    return actor
