"""What may stand around a scene, far off on its ground. It is only seen, and casts no shadow."""

from sandbox.schema.declarations import NOT_NEGATIVE, declare, param
from sandbox.schema.materials import Windows
from sandbox.schema.values import Color, Integer, Number


@declare
class Surroundings:
    distance: Number = param(
        300.0,
        "From the origin to where it begins",
        unit="m",
        limits=(1e-3, 1e6),
        slider=(10, 3000),
        logarithmic=True,
    )
    height: Number = param(
        60.0, "Of the highest", unit="m", limits=(1e-3, 1e5), slider=(1, 500), logarithmic=True
    )
    seed: Integer = param(0, "Picks others", limits=NOT_NEGATIVE, slider=(0, 100))


@declare
class Hills(Surroundings):
    """A ring of hills around the scene."""

    color: Color = param("#4c6040", "Of their slopes")


@declare
class Skyline(Surroundings):
    """A ring of buildings around the scene, with the tallest toward -Z."""

    color: Color = param("#585c68", "Of their walls")
    windows: Windows = param(Windows(), "Street lamps are as bright")
