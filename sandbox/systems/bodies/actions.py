"""What can be done to a soft body between steps."""

from dataclasses import dataclass, replace

from sandbox.errors import SandboxError
from sandbox.geometry.mesh import pair_keys
from sandbox.schema.values import Vector
from sandbox.simulation.actions import Action, ActionContext, actor_named, whole_number
from sandbox.systems.bodies.networks.actor import as_network
from sandbox.systems.bodies.state import Grab
from sandbox.systems.bodies.system import BodySystem


@dataclass(frozen=True)
class Pull(Action):
    """Draw a node toward a point, until the next `Pull` or `LetGo`."""

    body: str
    node: int
    target: Vector

    def perform(self, world: ActionContext) -> None:
        actor = actor_named("pull", "soft body", self.body, world.system(BodySystem))
        if not 0 <= self.node < actor.settings.node_count:
            raise SandboxError(f"pull: {self.body} has no node {self.node}")
        actor.state = replace(actor.state, grab=Grab(self.node, self.target))


@dataclass(frozen=True)
class Cut(Action):
    body: str
    springs: tuple[int, ...]  # Rows among those that the body has at that moment.

    def perform(self, world: ActionContext) -> None:
        actor = actor_named("cut", "soft body", self.body, world.system(BodySystem))
        ends = actor.solver_data.structure.springs.ends
        rows = [whole_number("cut", row) for row in self.springs]
        if rows and max(rows) >= len(ends):
            raise SandboxError(f"cut: there is no spring {max(rows)}: {self.body} has {len(ends)}")
        actor.cut(pair_keys(ends[rows]))


@dataclass(frozen=True)
class Settle(Action):
    """Jump a network to where its forces balance."""

    body: str

    def perform(self, world: ActionContext) -> None:
        as_network(actor_named("settle", "soft body", self.body, world.system(BodySystem))).settle()
