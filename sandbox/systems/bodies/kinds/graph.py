from typing import Annotated

import numpy as np

from sandbox.forces.drag import Drag
from sandbox.forces.force import Force
from sandbox.forces.repulsion import Repulsion
from sandbox.geometry.edge_list import EdgeListFile
from sandbox.schema.declarations import NOT_NEGATIVE, POSITIVE, REQUIRED, declare, param
from sandbox.schema.values import Number, Switch
from sandbox.systems.bodies.body import Body
from sandbox.systems.bodies.drawing import BODY_DRAWINGS, BodyDrawing, Diagram
from sandbox.systems.bodies.structure import Springs, Structure


@declare
class Graph(Body):
    """A layout: nodes of 1 kg repel each other, and edges are springs. It needs no other force."""

    type = "graph"
    structure_keys = frozenset({"file", "flat"})
    live_keys = Body.live_keys | {"repulsion", "drag", "label_size"}
    file: EdgeListFile = param(REQUIRED, "The names of two nodes in each row")
    length: Number = param(0.5, "Of an edge, at rest", unit="m", limits=POSITIVE, slider=(0.05, 3))
    stiffness: Number = param(
        40.0, "Of an edge", unit="N/m", limits=NOT_NEGATIVE, slider=(1, 1e3), logarithmic=True
    )
    repulsion: Number = param(
        1.0,
        "Between nodes 1 m apart",
        unit="N",
        limits=NOT_NEGATIVE,
        slider=(0, 100),
        logarithmic=True,
    )
    drag: Number = param(2.0, "Brings it to rest", unit="1/s", limits=NOT_NEGATIVE, slider=(0, 20))
    flat: Switch = param(False, "Start in XY, where it then stays")
    label_size: Number = param(
        0.0, "Of nodes' names; 0 has none", unit="m", limits=NOT_NEGATIVE, slider=(0, 1)
    )
    draw: Annotated[BodyDrawing, BODY_DRAWINGS] = param(Diagram(), "The way to draw it")

    @property
    def node_count(self) -> int:
        return len(self.file.content.names)

    @property
    def most_springs(self) -> int:
        return len(self.file.content.edges)

    def build(self) -> Structure:
        count, edges = self.node_count, self.file.content.edges
        position = (
            np.random.default_rng(0).normal(size=(count, 3))
            * (1, 1, not self.flat)
            * count ** (1 / 3)
            / 3
        )
        springs = Springs.between(position, edges, self.stiffness, 0.0)
        springs.rest_length[:] = self.length
        return Structure(position, np.ones(count), springs)

    def own_forces(self) -> tuple[Force, ...]:
        return Drag(rate=self.drag), Repulsion(strength=self.repulsion, softening=self.length / 4)
