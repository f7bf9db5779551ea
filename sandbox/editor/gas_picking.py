"""Which gas a ray meets, and the point in it that is meant."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.scene.document import Scene
from sandbox.systems.gases.gas import Gas


class GasPick(NamedTuple):
    name: str
    position: Array  # (3,), m
    distance: float  # m along the ray


def gas_on_ray(scene: Scene, start: Array, direction: Array, reach: float) -> GasPick | None:
    """`reach` is the distance in metres to whatever solid ends the ray."""
    picks = _picks(scene, start, np.where(direction == 0, 1e-30, direction), reach)
    return min(picks, key=lambda pick: pick.distance, default=None)


def _picks(scene: Scene, start: Array, direction: Array, reach: float) -> Iterator[GasPick]:
    """On the plane that a gas shows, if it has one, and else as near its centre as can be."""
    for name, gas in scene.gases.items():
        crossings = (gas.bounds - start) / direction
        enters, leaves = max(crossings.min(axis=0).max(), 0), crossings.max(axis=0).min()
        if not gas.enabled or enters > min(leaves, reach):
            continue
        if plane := _plane_of(gas):
            axis, level = plane
            distance = (level - start[axis]) / direction[axis]
        else:
            distance = min((gas.position - start) @ direction, reach)
        distance = float(np.clip(distance, enters, leaves))
        yield GasPick(name, start + direction * distance, distance)


def _plane_of(gas: Gas) -> tuple[int, float] | None:
    """The axis across it, and its coordinate."""
    if 1 in gas.resolution:
        axis = gas.resolution.index(1)
        return axis, gas.position[axis]
    if gas.slice:
        axis = "xyz".index(gas.slice.axis)
        return axis, gas.position[axis] + gas.slice.offset
    return None
