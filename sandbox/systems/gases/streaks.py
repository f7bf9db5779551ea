"""Streak lines: markers that leave fixed points, joined in the order of their leaving."""

import math
from collections.abc import Callable

import numpy as np

from sandbox.appearance.items import Lines
from sandbox.compute.arrays import Array
from sandbox.maths import colors
from sandbox.simulation.clock import Tick
from sandbox.systems.gases.gas import Gas, Streaks

NONE = np.zeros((3, 0, 0))
_MOST_MARKERS = 400  # On a line.
_STRETCHED = 0.05  # Of the box's longest side. A longer segment no longer follows the flow.


def advanced(markers: Array, gas: Gas, wind_at: Callable[[Array], Array], tick: Tick) -> Array:
    """`markers` is (3, age, line), newest first. `wind_at` takes and gives (3, n)."""
    if (streaks := gas.streaks) is None:
        return NONE
    if markers.shape[2] != streaks.count:
        markers = np.zeros((3, 0, streaks.count))
    steps = streaks.seconds / tick.length
    interval = math.ceil(steps / _MOST_MARKERS)
    if tick.number % interval == 0:
        kept = markers[:, : int(steps / interval)]
        markers = np.concatenate([_starts(streaks)[:, None], kept], axis=1)
    points = markers.reshape(3, -1)
    moved: Array = points + wind_at(points + wind_at(points) * (tick.length / 2)) * tick.length
    return moved.reshape(markers.shape)


def lines_of(markers: Array, gas: Gas, streaks: Streaks) -> Lines:
    if markers.shape[2] != streaks.count:
        markers = np.zeros((3, 0, streaks.count))
    points = np.concatenate([_starts(streaks)[:, None], markers], axis=1).transpose(1, 2, 0)
    ends = np.stack([points[:-1], points[1:]], axis=2).reshape(-1, 2, 3)
    is_inside = ((ends >= gas.bounds[0]) & (ends <= gas.bounds[1])).all(axis=(1, 2))
    stretch = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1) / (_STRETCHED * max(gas.size))
    opacity = (2 - 2 * stretch).clip(0, 0.9) * is_inside
    return Lines(ends[opacity > 0], colors.linear(streaks.color), opacity[opacity > 0])


def _starts(streaks: Streaks) -> Array:
    return np.linspace(streaks.first, streaks.last, streaks.count, axis=1)
