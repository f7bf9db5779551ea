"""What measures read of walkers."""

from sandbox.simulation.point_sums import Points
from sandbox.simulation.points_gauge import PointsGauge, points_from
from sandbox.systems.walkers.actor import MASS, WalkersActor
from sandbox.systems.walkers.walkers import Walkers


class WalkersGauge(PointsGauge[WalkersActor]):
    kinds, part_name = (Walkers,), "walker"

    def points(self) -> Points:
        return points_from(self.subject.state.pose.position, self.subject.state.velocity, MASS)
