"""What measures read of trees."""

from collections.abc import Collection

from sandbox.simulation.gauges import Part
from sandbox.simulation.point_sums import Points
from sandbox.simulation.points_gauge import OF_MOTION, PointsGauge, points_from
from sandbox.systems.trees.actor import TreesActor
from sandbox.systems.trees.system import TreeNodes
from sandbox.systems.trees.trees import Trees


class TreesGauge(PointsGauge[TreesActor]):
    """Their nodes have no mass."""

    kinds, part_name = (Trees,), "node"

    @classmethod
    def quantities(cls, settings: Trees, part: Part) -> Collection[str]:
        return OF_MOTION

    def points(self) -> Points:
        nodes = TreeNodes(lambda: {"": self.subject}, "")
        return points_from(nodes.position.T, nodes.velocity.T, 1.0)
