"""What measures read of walkers."""

from sandbox.compute.arrays import Array
from sandbox.simulation.gauges import PointsGauge
from sandbox.systems.walkers.actor import MASS, WalkersActor
from sandbox.systems.walkers.walkers import Walkers


class WalkersGauge(PointsGauge[WalkersActor]):
    kinds, part_name = (Walkers,), "walker"

    def vectors(self, name: str) -> Array:
        state = self.subject.state
        return state.pose.position if name == "position" else state.velocity

    def masses(self) -> float:
        return MASS
