"""Paths that anything with a position can follow."""

import math
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike
from pydantic import AfterValidator

from sandbox import limits
from sandbox.compute.arrays import Array
from sandbox.maths.splines import curve_through
from sandbox.maths.vec import Vec, turn_up_to, unit
from sandbox.schema.declarations import NOT_NEGATIVE, Kind, Kinds, declare, param
from sandbox.schema.values import Direction, Number, Switch, Vector, Vectors

_PERIODS = (1e-3, 1e9)


class Motion(Kind, ABC):
    @abstractmethod
    def at(self, time: Array) -> tuple[Array, Array]:
        """The offset (m) and the velocity (m/s), each (..., 3), for times (..., 1) in seconds."""

    @property
    @abstractmethod
    def top_speed(self) -> float:
        """m/s."""


@declare
class Linear(Motion):
    """A straight line at a steady speed."""

    type = "linear"
    velocity: Vector = param((1.0, 0.0, 0.0), "Its velocity", unit="m/s", slider=(-20, 20))

    def at(self, time: Array) -> tuple[Array, Array]:
        return time * self.velocity, np.ones_like(time) * self.velocity

    @property
    def top_speed(self) -> float:
        return math.hypot(*self.velocity)


@declare
class Orbit(Motion):
    """A circle around the position, anticlockwise as seen from the tip of the axis."""

    type = "orbit"
    radius: Number = param(1.0, "Of the circle", unit="m", limits=NOT_NEGATIVE, slider=(0, 20))
    period: Number = param(4.0, "Time for one turn", unit="s", limits=_PERIODS, slider=(0.2, 20))
    axis: Direction = param((0.0, 1.0, 0.0), "Normal to the circle", slider=(-1, 1))
    phase: Number = param(0.0, "How far round it starts", unit="°", slider=(0, 360))

    def at(self, time: Array) -> tuple[Array, Array]:
        turning = math.tau / self.period
        angle = turning * time + math.radians(self.phase)
        cosine, sine = np.cos(angle), np.sin(angle)
        first, second = self._spokes
        return cosine * first + sine * second, turning * (cosine * second - sine * first)

    @property
    def top_speed(self) -> float:
        return math.tau * self.radius / self.period

    @cached_property
    def _spokes(self) -> Array:
        axis = unit(Vec.of(self.axis))
        spokes: Array = self.radius * np.array(
            [turn_up_to(axis, v) for v in (Vec(1, 0, 0), Vec(0, 0, -1))]
        )
        return spokes


@declare
class Oscillate(Motion):
    """A sine wave to either side of the position."""

    type = "oscillate"
    amplitude: Vector = param((1.0, 0.0, 0.0), "The furthest offset", unit="m", slider=(-10, 10))
    period: Number = param(2.0, "Time there and back", unit="s", limits=_PERIODS, slider=(0.2, 20))
    phase: Number = param(0.0, "Where in the cycle it starts", unit="°", slider=(0, 360))

    def at(self, time: Array) -> tuple[Array, Array]:
        turning = math.tau / self.period
        angle = turning * time + math.radians(self.phase)
        return np.sin(angle) * self.amplitude, turning * np.cos(angle) * self.amplitude

    @property
    def top_speed(self) -> float:
        return math.tau * math.hypot(*self.amplitude) / self.period


def _not_too_many(points: tuple[object, ...]) -> tuple[object, ...]:
    if len(points) > limits.KEYS:
        raise ValueError(f"there are {len(points):,}, and the limit is {limits.KEYS:,}")
    return points


@declare
class Spline(Motion):
    """A smooth curve through points, at a steady speed."""

    type = "spline"
    points: Annotated[Vectors, AfterValidator(_not_too_many)] = param(
        ((0.0, 0.0, 0.0), (1.0, 1.0, 0.0), (2.0, 0.0, 0.0)), "Offsets from the position", unit="m"
    )
    period: Number = param(
        4.0, "Time for its whole length", unit="s", limits=_PERIODS, slider=(0.2, 20)
    )
    closed: Switch = param(False, "Go round for ever, rather than stop at the last point")

    def at(self, time: Array) -> tuple[Array, Array]:
        spline, share = curve_through(self.points, self.closed).spline, time[..., 0] / self.period
        along = share % 1.0 if self.closed else share.clip(0.0, 1.0)
        is_moving = self.closed | ((time >= 0) & (time < self.period))
        return spline(along), spline(along, 1) * is_moving / self.period

    @property
    def top_speed(self) -> float:
        return curve_through(self.points, self.closed).top_pace / self.period


MOTIONS = Kinds(Linear, Orbit, Oscillate, Spline)


@declare
class Placed:
    """Something with a position, which may move."""

    position: Vector = param((0.0, 0.0, 0.0), "Its centre", unit="m", slider=(-20, 20))
    motion: Annotated[Motion, MOTIONS] | None = param(None, "A path to follow", advanced=True)

    def path(self, time: ArrayLike) -> tuple[Array, Array]:
        """Its position (m) and velocity (m/s), each (..., 3), at times (...) in seconds."""
        times = np.asarray(time, np.float64)[..., None]
        if self.motion is None:
            return np.zeros_like(times) + self.position, np.zeros((*times.shape[:-1], 3))
        offset, velocity = self.motion.at(times)
        return offset + self.position, velocity

    def centre(self, time: float) -> Vec:
        return Vec(*self.position) if self.motion is None else Vec.of(self.path(time)[0])
