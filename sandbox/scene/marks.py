"""Marks: labels, lines and rulers that explain a scene. They take no part in the simulation."""

import math
from typing import Literal, NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.maths.vec import Vec, cross, unit
from sandbox.schema.declarations import POSITIVE, Kind, Kinds, declare, param
from sandbox.schema.objects import SceneObject
from sandbox.schema.values import Color, Number, Switch, Text, Vector

_MOST_TICKS = 200


class Words(NamedTuple):
    text: str
    position: Vec
    size: float  # m, the height of a line
    anchor: float  # Which part is at `position`: 0 for its left end, 1 for its right.


@declare
class Mark(Kind, SceneObject):
    position: Vector = param((0.0, 0.0, 0.0), "Where it is", unit="m", slider=(-20, 20))
    color: Color = param("#ffffff", "Of its lines and text")

    def segments(self) -> Array:
        """(n, 2, 3), m."""
        return np.zeros((0, 2, 3))

    def words(self) -> list[Words]:
        return []


@declare
class Label(Mark):
    """Text that faces the camera."""

    type = "label"
    text: Text = param("Label", "What it says")
    size: Number = param(
        0.25, "Of a line", unit="m", limits=POSITIVE, slider=(0.02, 5), logarithmic=True
    )
    align: Literal["center", "left", "right"] = param("center", "Which part is at `position`")

    def words(self) -> list[Words]:
        anchor = {"left": 0.0, "center": 0.5, "right": 1.0}[self.align]
        return [Words(self.text, Vec(*self.position), self.size, anchor)]


@declare
class Line(Mark):
    type = "line"
    extent: Vector = param(
        (1.0, 0.0, 0.0), "From `position` to its end", unit="m", slider=(-20, 20)
    )
    dashed: Switch = param(False, "Draw it in dashes")

    def segments(self) -> Array:
        return (
            np.linspace(0, self.extent, 16 if self.dashed else 2).reshape(-1, 2, 3) + self.position
        )


@declare
class Ruler(Mark):
    """A scale in metres, with 0 at `position`."""

    type = "ruler"
    extent: Vector = param(
        (0.0, 2.0, 0.0), "From `position` to its end", unit="m", slider=(-20, 20)
    )
    every: Number = param(0.5, "Between numbers", unit="m", limits=POSITIVE, slider=(0.05, 10))
    size: Number = param(
        0.15, "Of its numbers", unit="m", limits=POSITIVE, slider=(0.02, 5), logarithmic=True
    )

    def segments(self) -> Array:
        ticks = self._ticks(self.every / 5)
        lengths = np.where(np.arange(len(ticks)) % 5, 0.35, 0.7)[:, None] * self.size
        spine = [self.position, np.add(self.position, self.extent)]
        return np.concatenate([[spine], np.stack([ticks, ticks + lengths * self._side], axis=1)])

    def words(self) -> list[Words]:
        offset, anchor = self._side * self.size, 0.5 - self._side.x / 2
        return [
            Words(f"{k * self.every:g} m", Vec.of(tick) + offset, self.size, anchor)
            for k, tick in enumerate(self._ticks(self.every)[: _MOST_TICKS // 5])
        ]

    @property
    def _side(self) -> Vec:
        """Left of an upright ruler, and under a level one."""
        side = unit(cross(Vec(0.0, 0.0, 1.0), Vec(*self.extent)))
        return side * -1 if side.y > 0.7 else side

    def _ticks(self, gap: float) -> Array:
        count = min(math.floor(math.hypot(*self.extent) / gap + 1e-9), _MOST_TICKS) + 1
        ticks: Array = np.outer(np.arange(count) * gap, unit(Vec(*self.extent))) + self.position
        return ticks


MARKS = Kinds(Label, Line, Ruler)
