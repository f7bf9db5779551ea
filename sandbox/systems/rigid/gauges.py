"""What measures read of rigid bodies and joints."""

import math
from collections.abc import Collection

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.maths.vec import ZERO, Vec
from sandbox.simulation.gauges import Bins, Gauge, Part
from sandbox.simulation.point_sums import Points
from sandbox.simulation.points_gauge import Point, PointsGauge, points_from
from sandbox.systems.rigid.actor import RigidBody
from sandbox.systems.rigid.body import Rigid
from sandbox.systems.rigid.handles import Pieces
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

    def points(self) -> Points:
        solids = self.subject.solids
        return points_from(solids["position"].T, solids["velocity"].T, self.subject.settings.mass)

    def point(self, number: int) -> Point:
        solids = self.subject.solids
        position, velocity = (
            solids["position"][number].tolist(),
            solids["velocity"][number].tolist(),
        )
        return Vec(*position), Vec(*velocity), self.subject.settings.mass

    def spin(self) -> Vec:
        spins = self.subject.solids["spin"][self._rows]
        return _total(spins) * (math.degrees(1) / len(spins))

    def orientation(self) -> Array:
        pieces = Pieces(lambda: {"": self.subject}, "")
        orientation: Array = pieces.orientation[self.part.number]
        return orientation

    def angular_momentum(self) -> Vec:
        return super().angular_momentum() + _total(self._spinning(self._rows)[1])

    def kinetic_energy(self) -> float:
        return super().kinetic_energy() + float(np.vdot(*self._spinning(self._rows))) / 2

    def each(self, quantity: str) -> Array:
        values = super().each(quantity)
        if quantity == "kinetic_energy":
            values = values + np.vecdot(*self._spinning(slice(None))) / 2
        return values

    def histogram(self, quantity: str, component: str | None, bins: Bins) -> Array:
        """The plain way, as `each` has the spin."""
        return Gauge.histogram(self, quantity, component, bins)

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
        number = part.number or 0
        self._rows = slice(number, None if part.number is None else number + 1)

    @classmethod
    def quantities(cls, settings: Joint, part: Part) -> Collection[str]:
        coordinate = ["angle" if settings.is_angular else "length"] * (settings.type != "fixed")
        return *coordinate, "force", "torque", "count"

    @classmethod
    def part_count(cls, settings: Joint) -> float:
        return settings.count

    def force(self) -> Vec:
        return self._reaction(0)

    def torque(self) -> Vec:
        return self._reaction(1)

    def length(self) -> float:
        values = self.subject.state["coordinate"][self._rows]
        return float(values.item() if len(values) == 1 else values.mean())

    def angle(self) -> float:
        return math.degrees(self.length())

    def count(self) -> float:
        """Of those that are unbroken."""
        return int(np.count_nonzero(~self.subject.state["is_broken"][self._rows]))

    def _reaction(self, row: int) -> Vec:
        if not self.subject.runs_with(self.subject.shared.solid_groups):
            return ZERO
        state, rows = self.subject.state, self._rows
        loads, is_broken = state["reaction"][rows, row], state["is_broken"][rows]
        return _total(loads[~is_broken] if np.count_nonzero(is_broken) else loads)


def _total(vectors: Array) -> Vec:
    """Of (n, 3). There is often just one, and NumPy is slow to add that up."""
    return Vec(*(vectors[0] if len(vectors) == 1 else vectors.sum(axis=0)).tolist())
