from sandbox.forces.force import Mutual
from sandbox.schema.declarations import NOT_NEGATIVE, declare, param
from sandbox.schema.values import Number


@declare
class Repulsion(Mutual):
    """An inverse square among the nodes of one body, which brings it. No scene lists one."""

    type = "repulsion"
    strength: Number = param(1.0, "Between nodes 1 m apart", unit="N", limits=NOT_NEGATIVE)
    softening: Number = param(0.0, "Plummer's", unit="m", limits=NOT_NEGATIVE)
