from collections.abc import Iterator
from typing import Annotated, Self

import numpy as np
from pydantic import model_validator

from sandbox.errors import InvalidValueError
from sandbox.geometry.mesh import Mesh
from sandbox.geometry.winding import oriented
from sandbox.schema.declarations import NOT_NEGATIVE, SHARE, declare, param
from sandbox.schema.objects import MASSES
from sandbox.schema.values import NodePairs, NodeTriples, Number, OneOrEach, Vectors
from sandbox.systems.bodies.body import Body, NodeUse, Solver
from sandbox.systems.bodies.drawing import BODY_DRAWINGS, BodyDrawing, Diagram
from sandbox.systems.bodies.structure import Springs, Structure

_FOR_EACH = {
    "positions": ("node", ("velocities", "mass", "charge")),
    "springs": ("spring", ("stiffness", "damping", "rest_length")),
}


@declare
class Points(Body):
    """Nodes and springs that are listed one by one."""

    type = "points"
    place_keys = ("position", "rotation", "positions")
    structure_keys = frozenset({"positions", "velocities", "springs"})
    positions: Vectors = param(
        ((0.0, 0.0, 0.0),), "Of its nodes, from `position`", unit="m", limits=(-1e15, 1e15)
    )
    velocities: Vectors | None = param(None, "One for each node", unit="m/s", advanced=True)
    springs: NodePairs = param((), "The nodes at each one's ends", limits=NOT_NEGATIVE)
    faces: NodeTriples = param(
        (), "Triangles, which catch wind and particles", limits=NOT_NEGATIVE, advanced=True
    )
    mass: OneOrEach = param(
        1.0, "Of a node", unit="kg", limits=MASSES, slider=(0.01, 100), logarithmic=True
    )
    stiffness: OneOrEach = param(
        100.0, "Of a spring", unit="N/m", limits=(0, 1e15), slider=(0, 1e6), logarithmic=True
    )
    damping: OneOrEach = param(
        0.0, "Along a spring", unit="N·s/m", limits=NOT_NEGATIVE, slider=(0, 100), logarithmic=True
    )
    rest_length: OneOrEach | None = param(
        None, "Of a spring; absent means as built", unit="m", limits=NOT_NEGATIVE, slider=(0, 10)
    )
    charge: OneOrEach = param(0.0, "Of a node", unit="C", slider=(-1, 1), advanced=True)  # type: ignore[assignment]
    bounciness: Number = param(
        1.0, "Its nodes' share of a collider's restitution", limits=SHARE, advanced=True
    )
    draw: Annotated[BodyDrawing, BODY_DRAWINGS] = param(Diagram(), "The way to draw it")

    @property
    def node_count(self) -> int:
        return len(self.positions)

    @property
    def chosen_solver(self) -> Solver:
        return self.solver or ("xpbd" if self.springs else "verlet")

    @property
    def most_springs(self) -> int:
        return len(self.springs)

    def build(self) -> Structure:
        position, ends = np.array(self.positions), np.array(self.springs, np.int64).reshape(-1, 2)
        springs = Springs.between(position, ends, self.stiffness, self.damping)
        if self.rest_length is not None:
            springs.rest_length[:] = self.rest_length
        velocity = np.array(self.velocities or 0.0)
        faces = oriented(Mesh(position, np.array(self.faces, np.int64).reshape(-1, 3))).triangles
        return Structure(
            position, np.full(len(position), self.mass), springs, faces, velocity=velocity
        )

    def node_uses(self) -> Iterator[NodeUse]:
        yield ("springs",), self.springs
        yield ("faces",), self.faces
        yield from super().node_uses()

    @model_validator(mode="after")
    def _lists_fit(self) -> Self:
        for listed, (item, keys) in _FOR_EACH.items():
            count = len(getattr(self, listed))
            for key in keys:
                if isinstance(values := getattr(self, key), tuple) and len(values) != count:
                    expected = f"expected one for each {item}, which makes {count}"
                    raise InvalidValueError((key,), f"{expected}, but there are {len(values)}")
        for number, (a, b) in enumerate(self.springs):
            if a == b:
                raise InvalidValueError(("springs", number), f"it joins node {a} to itself")
        return self
