"""What scripts see of rigid bodies and joints."""

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.maths import quaternions
from sandbox.simulation.event_columns import Events
from sandbox.simulation.handles import Handle
from sandbox.systems.rigid.actor import RigidBody
from sandbox.systems.rigid.joints.actor import JointActor


class Pieces(Handle[RigidBody]):
    """A rigid body's k pieces. Arrays are copies, in the world's frame."""

    def __len__(self) -> int:
        return self._actor.settings.node_count

    def __repr__(self) -> str:
        return f"<Pieces: {len(self)}, {np.count_nonzero(self.asleep)} asleep>"

    @property
    def device(self) -> str:
        """Where it is stepped: always "cpu"."""
        return self._actor.placement.device

    @property
    def position(self) -> Array:
        """(k, 3), m: the centres of mass."""
        return np.array(self._actor.state.solids["position"])

    @property
    def velocity(self) -> Array:
        """(k, 3), m/s."""
        return np.array(self._actor.state.solids["velocity"])

    @property
    def orientation(self) -> Array:
        """(k, 4): unit quaternions, as x, y, z, w."""
        to_own = quaternions.inverse(self._actor.settings.shape.form.turn)
        return quaternions.product(self._actor.state.solids["orientation"], to_own)

    @property
    def spin(self) -> Array:
        """(k, 3), °/s."""
        spin: Array = np.degrees(self._actor.state.solids["spin"])
        return spin

    @property
    def mass(self) -> Array:
        """(k,), kg."""
        return np.full(len(self), self._actor.settings.mass)

    @property
    def inertia(self) -> Array:
        """(k, 3, 3), kg m², about the centres of mass."""
        return self._actor.inertia()

    @property
    def asleep(self) -> Array:
        """(k,), bool."""
        asleep: Array = ~self._actor.state.pieces["is_awake"]
        return asleep

    @property
    def burnt(self) -> Array:
        """(k,): the share of each that has burnt. One that reaches 1 is gone, but keeps its row."""
        return self._actor.burnt

    @property
    def hits(self) -> Events:
        """Those of the last step, on colliders and bodies. Each `id` is a piece."""
        return Events.of(self._actor.shared.events.read("collision", self._actor.name))


class JointStates(Handle[JointActor]):
    """A table's n joints, as the last step left them. Arrays are copies."""

    def __len__(self) -> int:
        return self._actor.settings.count

    def __repr__(self) -> str:
        return f"<Joints: {len(self)}, {np.count_nonzero(self.broken)} broken>"

    @property
    def force(self) -> Array:
        """(n, 3), N, on the first piece."""
        return self._reaction(0)

    @property
    def torque(self) -> Array:
        """(n, 3), N m, on the first piece about the joint."""
        return self._reaction(1)

    @property
    def coordinate(self) -> Array:
        """(n,): a hinge's angle or a ball's lean in °, or a slider's travel or a length in m."""
        values = np.array(self._actor.state["coordinate"])
        return np.degrees(values) if self._actor.settings.is_angular else values

    @property
    def broken(self) -> Array:
        """(n,), bool."""
        return np.array(self._actor.state["is_broken"])

    def _reaction(self, row: int) -> Array:
        holds = ~self.broken[:, None] & self._actor.runs_with(self._actor.shared.solid_groups)
        reaction: Array = self._actor.state["reaction"][:, row] * holds
        return reaction
