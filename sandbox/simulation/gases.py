"""Gases as other systems see them: a temperature at each place, and a way to add to them."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

import numpy as np

from sandbox.appearance.materials import RGB, WHITE
from sandbox.compute.arrays import Array

AIR_DENSITY = 1.2  # kg/m³
BOILING = 80.0  # K above the air
STEAM_COLOR = "#f4f6f8"


class Release(NamedTuple):
    """What some points give to whichever gas they are in, in one step."""

    position: Array  # (3, n), m
    volume: float  # m³ at each, which gain the amounts below
    radius: float = 0.0  # m over which that is spread
    smoke: float = 0.0
    color: RGB = WHITE  # Of the smoke.
    heat: float = 0.0  # K
    fuel: float = 0.0
    water: float = 0.0  # The share of the volume that is liquid.
    ignites: bool = False  # Whether they light any fuel there.


class GasField(Protocol):
    def temperature_at(self, points: Array) -> Array:
        """(n,), K above the air outside, beside points (3, n)."""


class Gases:
    def __init__(self) -> None:
        self.running: Mapping[str, GasField] = {}
        # Other systems add these in `prepare`, before gases step.
        self.releases: list[Release] = []

    def temperature_at(self, points: Array) -> Array:
        """That of the hottest, or 0."""
        each = [gas.temperature_at(points) for gas in self.running.values()]
        hottest: Array = np.max([np.zeros(points.shape[1]), *each], axis=0)
        return hottest
