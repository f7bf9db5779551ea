"""What measures read of rigid bodies and joints."""

import math
from collections.abc import Collection

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.simulation.gauges import Gauge, Part, PointsGauge, Value
from sandbox.systems.rigid.actor import RigidBody
from sandbox.systems.rigid.body import Rigid
from sandbox.systems.rigid.handles import JointStates, Pieces
from sandbox.systems.rigid.joints.actor import JointActor
from sandbox.systems.rigid.joints.kinds import Joint


class RigidGauge(PointsGauge[RigidBody]):
    """Angular momentum and kinetic energy include the pieces' spin."""

    kinds, part_name = (Rigid,), "piece"

    @classmethod
    def quantities(cls, settings: Rigid, part: Part) -> Collection[str]:
        is_one = part.number is not None or settings.node_count == 1
        return *super().quantities(settings, part), "spin", *["orientation"] * is_one

    def __init__(self, subject: RigidBody, part: Part) -> None:
        super().__init__(subject, part._replace(number=0) if len(subject.solids) == 1 else part)

    def vectors(self, name: str) -> Array:
        return self.subject.state.solids[name].T

    def masses(self) -> float:
        return self.subject.settings.mass

    def spin(self) -> Array:
        spin: Array = self._mean(self._chosen("spin")) * math.degrees(1)
        return spin

    def orientation(self) -> Array:
        pieces = Pieces(lambda: {"": self.subject}, "")
        orientation: Array = pieces.orientation[self.part.number]
        return orientation

    def angular_momentum(self) -> Array:
        total: Array = super().angular_momentum() + self._spinning(self._rows)[1].sum(axis=0)
        return total

    def kinetic_energy(self) -> Value:
        return super().kinetic_energy() + float(np.vdot(*self._spinning(self._rows))) / 2

    def each(self, quantity: str) -> Array:
        values = super().each(quantity)
        if quantity == "kinetic_energy":
            values = values + np.vecdot(*self._spinning(slice(None))) / 2
        return values

    @property
    def _rows(self) -> slice:
        number = self.part.number
        return slice(None) if number is None else slice(number, number + 1)

    def _spinning(self, rows: slice) -> tuple[Array, Array]:
        """Spins in rad/s, and angular momenta about the pieces' own centres: each (n, 3)."""
        spin = self.subject.solids["spin"][rows]
        return spin, (self.subject.inertia()[rows] @ spin[..., None])[..., 0]


class JointGauge(Gauge[JointActor]):
    """Of all a table's joints, loads are summed, and the mean angle or length is read."""

    kinds, part_name = (Joint,), "joint"

    def __init__(self, subject: JointActor, part: Part) -> None:
        super().__init__(subject, part)
        actors, number = {"": subject}, part.number or 0
        self._joints = JointStates(lambda: actors, "")
        self._rows = slice(number, None if part.number is None else number + 1)

    @classmethod
    def quantities(cls, settings: Joint, part: Part) -> Collection[str]:
        coordinate = ["angle" if settings.is_angular else "length"] * (settings.type != "fixed")
        return *coordinate, "force", "torque", "count"

    @classmethod
    def part_count(cls, settings: Joint) -> float:
        return settings.count

    def force(self) -> Array:
        total: Array = np.add.reduce(self._joints.force[self._rows])
        return total

    def torque(self) -> Array:
        total: Array = np.add.reduce(self._joints.torque[self._rows])
        return total

    def length(self) -> float:
        values = self.subject.state["coordinate"][self._rows]
        return float(np.add.reduce(values)) / len(values)

    def angle(self) -> float:
        return math.degrees(self.length())

    def count(self) -> float:
        """Of those that are unbroken."""
        return int(np.count_nonzero(~self._joints.broken[self._rows]))
