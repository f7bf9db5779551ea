"""The declarations of liquids and grains. A scene lists them among its forces."""

from abc import ABC

from sandbox.forces.force import Mutual
from sandbox.schema.declarations import NOT_NEGATIVE, SHARE, declare, param
from sandbox.schema.values import Number


@declare
class Medium(Mutual, ABC):
    is_medium = True
    substep_rate: Number = param(
        960.0,
        "More are firmer, and slower",
        unit="1/s",
        limits=(1, 1e5),
        slider=(240, 5000),
        logarithmic=True,
        advanced=True,
    )
    search_rate: Number = param(
        60.0,
        "The fewest searches for neighbours; there is one in each step at least",
        unit="1/s",
        limits=(1, 1e5),
        slider=(30, 240),
        advanced=True,
    )


@declare
class Fluid(Medium):
    """A liquid, in which each particle stands for a cube. Light ones float on heavy ones."""

    type = "fluid"
    is_liquid = True
    spacing: Number = param(
        0.05,
        "The side of that cube",
        unit="m",
        limits=(1e-6, 1e6),
        slider=(0.01, 0.5),
        logarithmic=True,
    )
    viscosity: Number = param(
        0.002,
        "Kinematic; honey's is 0.007",
        unit="m²/s",
        limits=NOT_NEGATIVE,
        slider=(0, 2),
        logarithmic=True,
    )
    cohesion: Number = param(
        1.0, "Between neighbours; it makes drops", unit="m/s²", limits=(0, 1e4), slider=(0, 30)
    )
    mixing: Number = param(
        0.0,
        "How fast drops take on their neighbours' colour",
        unit="1/s",
        limits=(0, 1e4),
        slider=(0, 20),
    )


@declare
class Grains(Medium):
    """Hard spheres that do not roll. Each has its `radius`, or else half its drawn size."""

    type = "grains"
    friction: Number = param(
        0.6, "Between grains; about the slope of a heap", limits=(0, 1000), slider=(0, 2)
    )
    restitution: Number = param(0.1, "Between grains", limits=SHARE)
    cohesion: Number = param(
        0.0,
        "Between grains that touch; it makes sand wet",
        unit="m/s²",
        limits=(0, 1e4),
        slider=(0, 300),
    )
