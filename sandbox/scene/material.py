"""What makes a scene a material, which the brush pours or builds in other scenes."""

from typing import Literal

from sandbox.schema.declarations import POSITIVE, declare, param
from sandbox.schema.values import Color, Integer, Name, Names, Number, Text

PLACEABLE = ("bodies", "colliders", "forces", "emitters", "joints", "gases", "effects")


@declare
class Material:
    """Its scene stands on the origin and faces +Z. None of this changes that scene's own run."""

    use: Literal["pour", "place", "stack", "row", "span", "erase"] = param(
        "place", "What a stroke does"
    )
    emitter: Name | None = param(None, "What is poured, at its `rate`", refers_to=("emitters",))
    objects: Names = param(
        (), "What each stroke builds anew. The rest is added once", refers_to=PLACEABLE
    )
    size: Number = param(
        0.25,
        "The radius of a stream or an eraser, the pitch of a stack or a row, or a span's length",
        unit="m",
        limits=POSITIVE,
        slider=(0.01, 5),
    )
    stretch: Names = param(
        (), "Paths of the numbers that grow with a span. With none, all of it does"
    )
    most: Integer = param(
        20, "Of its copies, or its rigid pieces. Past it the oldest go", limits=(1, 2000)
    )
    icon: Text = param("\uf1b2", "One character of Font Awesome 6 Solid, or a letter or two")
    color: Color = param("#c8c8c8", "Of its icon and its ghost")
    order: Integer = param(1000, "Its place in the palette", slider=(0, 1000))
