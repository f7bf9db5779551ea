"""The declaration of a gas."""

import math
from functools import cached_property
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from sandbox import limits
from sandbox.appearance.volumes import VolumeLook
from sandbox.compute.arrays import Array
from sandbox.errors import InvalidValueError
from sandbox.geometry.staggered import Frame, Grid, roll_of, to_grid
from sandbox.maths.vec import Vec
from sandbox.schema.declarations import NOT_NEGATIVE, POSITIVE, SHARE, declare, param
from sandbox.schema.motion import Placed
from sandbox.schema.objects import SceneObject
from sandbox.schema.values import Color, Integer, IntegerTriple, Name, Number, Vector

_CELL_BYTES = 280  # The state, a step's tables, the multigrid's levels, and a picture.
_MOST_SOURCES = 256
_SPEEDS = (-1e4, 1e4)


@declare
class GasSource(Placed):
    """A place that adds to the gas. Its amounts are what each cell within it gains."""

    radius: Number = param(0.2, "Of a ball", unit="m", limits=(1e-6, 1e6), slider=(0.01, 2))
    smoke: Number = param(0.0, "Gained", unit="1/s", limits=NOT_NEGATIVE, slider=(0, 20))
    heat: Number = param(0.0, "Gained; below 0 it chills", unit="K/s", slider=(-500, 10_000))
    fuel: Number = param(0.0, "Gained", unit="1/s", limits=NOT_NEGATIVE, slider=(0, 30))
    color: Color = param("#d8d8d8", "Of its smoke")
    velocity: Vector | None = param(
        None, "A jet: the air in it is given this", unit="m/s", limits=_SPEEDS, slider=(-10, 10)
    )
    flicker: Number = param(0.0, "How unevenly it gives, from place to place", limits=SHARE)
    size: Vector = param(
        (0.0, 0.0, 0.0),
        "Of a box, which the radius rounds",
        unit="m",
        limits=NOT_NEGATIVE,
        slider=(0, 4),
        advanced=True,
    )
    on: Name | None = param(
        None,
        "In place of a position: a ball at each of its particles, or a layer on its surface",
        advanced=True,
        refers_to=("emitters", "bodies", "colliders"),
    )
    start: Number = param(
        0.0, "When it begins", unit="s", limits=NOT_NEGATIVE, slider=(0, 20), advanced=True
    )
    duration: Number | None = param(
        None, "Absent means for ever", unit="s", limits=POSITIVE, slider=(0.02, 20), advanced=True
    )
    interval: Number | None = param(
        None,
        "It begins again this often; absent means never",
        unit="s",
        limits=(1e-3, 1e9),
        slider=(0.2, 20),
        advanced=True,
    )

    def seconds_on(self, start: float, end: float) -> float:
        """Between two times."""
        return self._seconds_by(end) - self._seconds_by(start)

    def _seconds_by(self, time: float) -> float:
        since = max(time - self.start, 0.0)
        if self.duration is None or self.interval is None:
            return min(since, self.duration or math.inf)
        whole, since = divmod(since, self.interval)
        return whole * min(self.duration, self.interval) + min(since, self.duration)

    @model_validator(mode="after")
    def _is_in_one_place(self) -> Self:
        if self.on is not None and self.velocity is not None:
            raise InvalidValueError(
                ("velocity",), "a source that is `on` something cannot be a jet"
            )
        return self


@declare
class GasSlice:
    """A plane through the gas, coloured by what the air does there."""

    show: Literal["speed", "pressure", "vorticity", "temperature"] = param("speed", "The quantity")
    axis: Literal["x", "y", "z"] = param("z", "Across the plane; a flat gas has its own")
    offset: Number = param(0.0, "From the gas's centre", unit="m", slider=(-5, 5))
    range: Number | None = param(
        None,
        "What has the full colour, in m/s, Pa, 1/s or K; absent follows the picture",
        limits=POSITIVE,
        slider=(0.01, 2000),
        logarithmic=True,
    )
    opacity: Number = param(1.0, "Of the plane", limits=SHARE)


@declare
class Streaks:
    """Streak lines: each joins all the air that has passed one point, as a thread of dye would."""

    first: Vector = param((0.0, 0.5, 0.0), "The first point", unit="m", slider=(-10, 10))
    last: Vector = param(
        (0.0, 1.5, 0.0), "The last; others lie between", unit="m", slider=(-10, 10)
    )
    count: Integer = param(12, "Of lines", limits=(1, 256), slider=(1, 64))
    seconds: Number = param(3.0, "How far back", unit="s", limits=(1e-3, 1e4), slider=(0.2, 20))
    color: Color = param("#ffffff", "Of the lines")


@declare
class Fire:
    """Fire"""

    ignition: Number = param(
        300.0, "Fuel burns above this", unit="K", limits=NOT_NEGATIVE, slider=(0, 1500)
    )
    burn_rate: Number = param(
        4.0, "Of hot fuel", unit="1/s", limits=NOT_NEGATIVE, slider=(0.1, 30), logarithmic=True
    )
    fuel_heat: Number = param(
        2500.0, "From each unit that burns", unit="K", limits=(0, 1e5), slider=(0, 6000)
    )
    soot: Number = param(0.5, "Smoke from each unit", limits=(0, 1e4), slider=(0, 5))
    soot_color: Color = param("#3a3734", "Of that smoke", advanced=True)
    expansion: Number = param(
        0.5, "Volumes of air that each unit adds", limits=(0, 100), slider=(0, 8)
    )
    radiation: Number = param(
        2.0,
        "How fast a flame of 1000 K cools; it goes as the cube",
        unit="1/s",
        limits=NOT_NEGATIVE,
        slider=(0, 20),
        advanced=True,
    )


@declare
class Gas(Fire, SceneObject):
    """A box of moving air, whose sides are open. Temperatures count from the air outside."""

    position: Vector = param((0.0, 2.0, 0.0), "Its centre", unit="m", slider=(-20, 20))
    size: Vector = param(
        (4.0, 4.0, 4.0), "Its sides", unit="m", limits=(1e-3, 1e6), slider=(0.2, 30)
    )
    resolution: IntegerTriple = param(
        (64, 64, 64),
        "Cells; 1 along an axis makes it flat",
        limits=(1, 8192),
        slider=(1, 128),
    )
    wind: Vector = param(
        (0.0, 0.0, 0.0),
        "The air outside, and at the start",
        unit="m/s",
        limits=_SPEEDS,
        slider=(-10, 10),
    )
    viscosity: Number = param(
        0.0,
        "Kinematic; that of real air is 1.5e-5",
        unit="m²/s",
        limits=NOT_NEGATIVE,
        slider=(0, 0.1),
        logarithmic=True,
    )
    vorticity: Number = param(
        0.0,
        "Confinement, which keeps small eddies alive, for the look",
        unit="1/s",
        limits=(0, 1000),
        slider=(0, 10),
    )
    buoyancy: Number = param(
        0.033, "Upward, for each kelvin", unit="m/s²/K", limits=(-100, 100), slider=(0, 0.1)
    )
    weight: Number = param(
        0.0, "Downward, for each unit of smoke", unit="m/s²", limits=(-1e4, 1e4), slider=(0, 5)
    )
    cooling: Number = param(0.0, "Of its heat", unit="1/s", limits=NOT_NEGATIVE, slider=(0, 5))
    dissipation: Number = param(0.0, "Of its smoke", unit="1/s", limits=NOT_NEGATIVE, slider=(0, 5))
    sources: tuple[GasSource, ...] = param((), "Of smoke, heat and fuel")
    look: VolumeLook = param(VolumeLook(), "Of its smoke and flames")
    slice: GasSlice | None = param(None, "A coloured plane, to teach with")
    streaks: Streaks | None = param(None, "Lines that show the flow")

    @property
    def cells(self) -> int:
        return math.prod(self.resolution)

    @property
    def flat_axis(self) -> int | None:
        return self.resolution.index(1) if 1 in self.resolution else None

    @property
    def estimated_bytes(self) -> int:
        """About the most memory that it takes as it runs."""
        return _CELL_BYTES * self.grid.columns

    @cached_property
    def grid(self) -> Grid:
        nx, ny, nz = np.roll(self.resolution, -roll_of(self.resolution)).tolist()
        return Grid.of(nx, ny, nz, is_flat=nz == 1)

    @cached_property
    def frame(self) -> Frame:
        roll = roll_of(self.resolution)
        size, centre = (to_grid(Vec(*each), roll) for each in (self.size, self.position))
        is_deep = np.array(self.grid.shape) > 1
        cell = np.divide(size, self.grid.shape)
        first = centre - Vec.of(np.subtract(size, cell) / 2)
        return Frame(roll, first, Vec.of(cell * is_deep), Vec.of(is_deep / cell))

    @cached_property
    def grid_wind(self) -> Vec:
        """Its `wind`, along the grid's axes."""
        return to_grid(Vec(*self.wind), self.frame.roll)

    @property
    def side(self) -> float:
        """A cell's shortest, in metres."""
        return 1 / max(self.frame.per_metre)

    @property
    def bounds(self) -> Array:
        """(2, 3): its low and high corners."""
        corners: Array = self.position + np.outer((-0.5, 0.5), self.size)
        return corners

    @model_validator(mode="after")
    def _is_within_limits(self) -> Self:
        if self.resolution.count(1) > 1:
            raise InvalidValueError(("resolution",), "only one axis can have a single cell")
        if self.cells > limits.CELLS:
            excess = f"that is {self.cells:,} cells, and the limit is {limits.CELLS:,}"
            raise InvalidValueError(("resolution",), excess)
        if (count := len(self.sources)) > _MOST_SOURCES:
            excess = f"there are {count:,}, and the limit is {_MOST_SOURCES}"
            raise InvalidValueError(("sources",), f"{excess}: one can be `on` an emitter")
        return self
