"""What measures read of trees."""

from collections.abc import Collection

from sandbox.compute.arrays import Array
from sandbox.simulation.gauges import OF_MOTION, Part, PointsGauge
from sandbox.systems.trees.actor import TreesActor
from sandbox.systems.trees.system import TreeNodes
from sandbox.systems.trees.trees import Trees


class TreesGauge(PointsGauge[TreesActor]):
    """Their nodes have no mass."""

    kinds, part_name = (Trees,), "node"

    @classmethod
    def quantities(cls, settings: Trees, part: Part) -> Collection[str]:
        return OF_MOTION

    def vectors(self, name: str) -> Array:
        vectors: Array = getattr(TreeNodes(lambda: {"": self.subject}, ""), name)
        return vectors.T
