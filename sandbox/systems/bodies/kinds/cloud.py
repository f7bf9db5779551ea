from typing import Annotated

import numpy as np

from sandbox.schema.declarations import NOT_NEGATIVE, declare, param
from sandbox.schema.values import Integer, Number
from sandbox.systems.bodies.body import Body, Solver
from sandbox.systems.bodies.drawing import BODY_DRAWINGS, BodyDrawing, Dots
from sandbox.systems.bodies.kinds.fillings import FILLINGS, FilledSphere, Filling
from sandbox.systems.bodies.kinds.material import total_mass
from sandbox.systems.bodies.structure import Springs, Structure


@declare
class Cloud(Body):
    """Free nodes that fill a shape: stars, charges, grains or drops."""

    type = "cloud"
    structure_keys = frozenset({"count", "shape", "total_mass", "seed"})
    count: Integer = param(1000, "Of nodes", limits=(1, 2e6), slider=(1, 50_000), logarithmic=True)
    shape: Annotated[Filling, FILLINGS] = param(FilledSphere(), "What they fill")
    total_mass: Number = total_mass(1.0)
    seed: Integer = param(0, "Picks their places", limits=NOT_NEGATIVE, slider=(0, 1000))
    draw: Annotated[BodyDrawing, BODY_DRAWINGS] = param(Dots(), "The way to draw it")

    @property
    def node_count(self) -> int:
        return self.count

    @property
    def chosen_solver(self) -> Solver:
        return self.solver or "verlet"

    @property
    def most_springs(self) -> int:
        return 0

    def build(self) -> Structure:
        position, velocity = self.shape.fill(
            self.count, self.total_mass, np.random.default_rng(self.seed)
        )
        none = Springs.between(position, np.zeros((0, 2), np.int64), 0.0, 0.0)
        return Structure(
            position, self.shape.masses(self.count, self.total_mass), none, velocity=velocity
        )
