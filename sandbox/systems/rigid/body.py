"""The declaration of a rigid body."""

from typing import Annotated, Self

import numpy as np
from pydantic import model_validator

from sandbox import limits
from sandbox.compute.arrays import Array
from sandbox.errors import InvalidValueError
from sandbox.maths.rotations import HELP
from sandbox.schema.declarations import SHARE, declare, param
from sandbox.schema.materials import PbrKeys
from sandbox.schema.motion import MOTIONS, Motion
from sandbox.schema.objects import MOVING
from sandbox.schema.values import Color, Names, Number, Palette, Switch, Vector, Vectors
from sandbox.simulation.bodies import BaseBody
from sandbox.simulation.burning import Flammable
from sandbox.systems.rigid.shapes import RIGID_SHAPES, RigidBox, RigidShape

# An edit of one of these puts its pieces back where they start, unless it adds or removes some.
START_KEYS = ("shape", "position", "rotation", "positions", "rotations", "velocity", "spin")
_PIECE_BYTES = 16_000  # With its contacts, and a step's working arrays.
BURNING_POINTS, _POINT_BYTES = 48, 150  # On the surface of each piece, if it is flammable.


@declare
class Finish(PbrKeys):
    """Look"""

    color: Color = param("#c89858", "Of its pieces")
    palette: Palette = param((), "Each piece takes the next of these, in place of `color`")
    variation: Number = param(0.15, "How much its pieces differ in shade", limits=SHARE)
    second_color: Color | None = param(None, "Of four of its eight corners, to show how it turns")
    mottle: Number = param(0.15, "How patchy it is, like brick or wood", limits=SHARE)
    shine: Number = param(0.2, "From matt to glossy", limits=SHARE)


@declare
class Rigid(Finish, BaseBody):
    """Solid pieces of one shape and material, which tumble, stack and can be joined."""

    type = "rigid"
    shape: Annotated[RigidShape, RIGID_SHAPES] = param(RigidBox(), "Of each piece")
    density: Number = param(
        500.0, "Of each", unit="kg/m³", limits=(1e-6, 1e15), slider=(10, 20_000), logarithmic=True
    )
    position: Vector = param((0.0, 0.0, 0.0), "Where it is built", unit="m", slider=(-20, 20))
    rotation: Vector = param((0.0, 0.0, 0.0), HELP, unit="°", slider=(-180, 180))
    positions: Vectors | None = param(
        None, "One piece at each, from `position`; absent means one", unit="m", advanced=True
    )
    rotations: Vectors | None = param(
        None, "Of each piece, before `rotation` turns them all", unit="°", advanced=True
    )
    velocity: Vector = param(
        (0.0, 0.0, 0.0), "Of each at the start", unit="m/s", slider=(-20, 20), advanced=True
    )
    spin: Vector = param(
        (0.0, 0.0, 0.0),
        "Of each at the start, about the world's axes",
        unit="°/s",
        limits=(-36_000, 36_000),
        slider=(-720, 720),
        advanced=True,
    )
    friction: Number = param(0.5, "Coulomb's coefficient", limits=(0, 1000), slider=(0, 2))
    restitution: Number = param(0.1, "The share of speed kept through a bounce", limits=SHARE)
    rolling_friction: Number = param(
        0.0, "The slope on which it rolls at a steady speed", limits=SHARE, slider=(0, 0.2)
    )
    touches: Names | None = param(
        None,
        "The emitters, other bodies and gases that it meets; absent means all",
        advanced=True,
        refers_to=MOVING,
    )
    charge: Number = param(0.0, "Of each piece", unit="C", slider=(-1, 1), advanced=True)
    ferrous: Switch = param(False, "Magnets pull it", advanced=True)
    flammable: Flammable | None = param(None, "How it burns", advanced=True)
    motion: Annotated[Motion, MOTIONS] | None = param(
        None, "A path for its joints to the world to follow", advanced=True
    )
    sleep: Switch = param(True, "Stop stepping pieces that have come to rest", advanced=True)
    substep_rate: Number | None = param(
        None,
        "More are firmer, and slower; absent suits the number of pieces. The highest serves all",
        unit="1/s",
        limits=(60, 1e5),
        slider=(240, 5000),
        logarithmic=True,
        advanced=True,
    )

    @property
    def node_count(self) -> int:
        return len(self.positions or (0,))

    @property
    def piece_starts(self) -> Array:
        """(n, 6): each one's `positions` and `rotations`."""
        given = self.positions or [(0, 0, 0)], self.rotations or [(0, 0, 0)]
        return np.hstack(np.broadcast_arrays(*given))

    @property
    def estimated_bytes(self) -> int:
        burning = BURNING_POINTS * _POINT_BYTES * bool(self.flammable)
        return (_PIECE_BYTES + burning) * self.node_count

    @property
    def mass(self) -> float:
        """Of each piece, in kg."""
        return self.density * self.shape.form.volume

    def meets(self, name: str) -> bool:
        return self.touches is None or name in self.touches

    @model_validator(mode="after")
    def _has_its_pieces(self) -> Self:
        count = self.node_count
        if count > limits.PIECES:
            excess = f"there are {count:,}, and the limit is {limits.PIECES:,}"
            raise InvalidValueError(("positions",), excess)
        if self.rotations and len(self.rotations) != count:
            expected = f"expected one for each of the {count} pieces, got {len(self.rotations)}"
            raise InvalidValueError(("rotations",), expected)
        return self
