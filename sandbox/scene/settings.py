"""The tables that a scene has at most one of."""

import math
from typing import Literal, Self

from pydantic import model_validator

from sandbox.limits import PARTICLES, STEP_RATE
from sandbox.maths.vec import UP, Vec, cross, dot, length, unit
from sandbox.scene.surroundings import Hills, Skyline
from sandbox.schema.declarations import NOT_NEGATIVE, SHARE, declare, param
from sandbox.schema.values import Color, Direction, Integer, Names, Number, Switch, Vector


@declare
class Simulation:
    step_rate: Number = param(
        120.0,
        "Fixed steps a second",
        unit="1/s",
        limits=(1, STEP_RATE),
        slider=(10, 1000),
        logarithmic=True,
    )
    speed: Number = param(
        1.0,
        "Simulated seconds in one of wall time",
        limits=(1e-9, 1e3),
        slider=(0.05, 20),
        logarithmic=True,
    )
    scale_down: Switch = param(
        False, "Past the budget, make particles fewer and larger, and as bright", advanced=True
    )
    refine: Number = param(
        1.0,
        "On a graphics card, liquids and grains get up to this many times their particles",
        limits=(1, 64),
        slider=(1, 32),
        advanced=True,
    )
    budget: Integer | None = param(
        None,
        "The particles to scale down to; absent means what the device can hold",
        limits=(1, PARTICLES),
        slider=(1e4, 2e7),
        logarithmic=True,
        advanced=True,
    )


@declare
class Camera:
    """Where the view starts. Turning the view in the window does not change it."""

    position: Vector = param((0.0, 3.0, 12.0), "The eye", unit="m", slider=(-50, 50))
    target: Vector = param((0.0, 2.0, 0.0), "What it looks at", unit="m", slider=(-50, 50))
    fov: Number = param(45.0, "From top to bottom", unit="°", limits=(1, 170), slider=(10, 100))
    projection: Literal["perspective", "orthographic"] = param(
        "perspective", "Orthographic shows everything at the scale that the target has"
    )
    spin: Number = param(
        0.0, "It circles the target, anticlockwise from above", unit="°/s", slider=(-30, 30)
    )

    @model_validator(mode="after")
    def _looks_somewhere(self) -> Self:
        if math.dist(self.position, self.target) < 1e-9:
            raise ValueError("its position and its target must differ")
        return self

    def screen_share(self, centre: Vec, radius: float) -> float:
        """How much of a 16:9 picture a sphere covers, from 0 to 1."""
        forward = unit(Vec(*self.target) - Vec(*self.position))
        right = unit(cross(forward, UP if abs(forward.y) < 0.9999 else Vec(0.0, 0.0, -1.0)))
        offset = centre - Vec(*self.position)
        if length(offset) <= radius:
            return 1.0
        depth = dot(offset, forward)
        if depth <= 0 or radius == 0:
            return 0.0
        if self.projection == "orthographic":
            depth = math.dist(self.position, self.target)
        half_height = depth * math.tan(math.radians(self.fov / 2))
        share = math.pi / 4
        for axis, half in ((right, half_height * 16 / 9), (cross(right, forward), half_height)):
            middle = dot(offset, axis)
            share *= max(min(middle + radius, half) - max(middle - radius, -half), 0) / (2 * half)
        return share


@declare
class Ground:
    """An endless level plane to look at. Only a collider stops particles."""

    height: Number = param(0.0, "Its level", unit="m", slider=(-10, 10))
    color: Color = param("#4a4d55", "Of the ground")
    grid: Number = param(
        1.0, "Between lines; 0 has none", unit="m", limits=NOT_NEGATIVE, slider=(0, 10)
    )
    mottle: Number = param(0.0, "How patchy it is, like earth or turf", limits=SHARE)
    roughness: Number | None = param(
        None, "From a mirror to matt; absent has no gloss but its `reflection`", limits=SHARE
    )
    metal: Number = param(0.0, "At 1 it has only reflections, in its own colour", limits=SHARE)
    reflection: Number = param(
        0.0,
        "How much it mirrors the whole scene from above, and more from aside. Water has 0.02",
        limits=SHARE,
    )
    ripples: Number = param(
        0.0, "How steep its waves are, which break up reflections", limits=SHARE
    )
    ripple_size: Number = param(
        1.0,
        "A typical wavelength",
        unit="m",
        limits=(1e-3, 1e4),
        slider=(0.05, 20),
        logarithmic=True,
        advanced=True,
    )
    hills: Hills | None = param(None, "Far off, all around")
    skyline: Skyline | None = param(None, "A city, far off")


@declare
class Sky:
    """A gradient behind everything, which also lights the scene."""

    zenith: Color = param("#3d6fb8", "Straight up")
    horizon: Color = param("#bcd2e8", "Far away")
    stars: Number = param(0.0, "Their brightness", limits=(0, 100), slider=(0, 2))
    clouds: Number = param(0.0, "The share of it that they cover", limits=SHARE)
    ambient: Number = param(
        1.0, "A factor on the light that it gives", limits=(0, 1e3), slider=(0, 5)
    )


@declare
class Sun:
    """A distant light that casts shadows."""

    direction: Direction = param((0.5, 0.8, 0.4), "Toward the sun", slider=(-1, 1))
    color: Color = param("#fff4e0", "Of its light")
    intensity: Number = param(
        1.5, "1 shows a white surface as white", limits=(0, 1e4), slider=(0, 10)
    )


@declare
class Fog:
    distance: Number = param(
        100.0,
        "At which 63% is hidden",
        unit="m",
        limits=(1e-3, 1e9),
        slider=(5, 2000),
        logarithmic=True,
    )
    color: Color | None = param(None, "Absent means that of the horizon")


@declare
class Stroboscope:
    """A ghost of what moves, at even times."""

    interval: Number = param(
        0.1,
        "Between flashes, to the nearest step",
        unit="s",
        limits=(1e-6, 1e6),
        slider=(0.01, 2),
        logarithmic=True,
    )
    ghosts: Integer = param(20, "How many of the latest stay", limits=(1, 200), slider=(1, 100))
    opacity: Number = param(0.35, "Of the newest", limits=SHARE)
    targets: Names | None = param(
        None, "Those that leave ghosts; absent means all", refers_to=("emitters", "bodies")
    )


@declare
class Render:
    background: Color = param("#000000", "Where there is no sky")
    exposure: Number = param(
        1.0, "A factor on all light", limits=(0, 1e4), slider=(0.1, 8), logarithmic=True
    )
    bloom: Number = param(0.0, "The glow around bright things", limits=SHARE)
    tone_map: Literal["none", "filmic"] = param(
        "none", "Filmic rolls bright light off toward white"
    )
    occlusion: Number = param(0.0, "How much corners and contacts are darkened", limits=SHARE)
    occlusion_radius: Number = param(
        0.5,
        "How near a solid must be to darken another",
        unit="m",
        limits=(1e-4, 1e6),
        slider=(0.02, 10),
        logarithmic=True,
        advanced=True,
    )
    quality: Literal["auto", "low", "high"] = param(
        "auto", "Auto gives up resolution and bloom to hold the window's frame rate"
    )
    poster: Number = param(
        0.0,
        "The moment that a still shows by default",
        unit="s",
        limits=(0, 3600),
        slider=(0, 30),
        advanced=True,
    )
