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


def picks_on_ray(
    scene: Scene, start: Array, direction: Array, reach: float, forward: Array
) -> Iterator[GasPick]:
    """As near each gas's plane as can be. `reach` is the distance to a solid that ends the ray."""
    direction = np.where(direction == 0, 1e-30, direction)
    for name, gas in scene.gases.items():
        crossings = (gas.bounds - start) / direction
        enters = max(crossings.min(axis=0).max(), 0)
        leaves = min(crossings.max(axis=0).min(), reach)
        if gas.enabled and enters <= leaves:
            axis, level = plane_of(gas, forward)
            distance = float(np.clip((level - start[axis]) / direction[axis], enters, leaves))
            yield GasPick(name, start + direction * distance, distance)


def plane_of(gas: Gas, forward: Array) -> tuple[int, float]:
    """Its axis and coordinate: a flat gas's, a slice's, or the middle one that faces the camera."""
    if 1 in gas.resolution:
        axis, offset = gas.resolution.index(1), 0.0
    elif gas.slice:
        axis, offset = "xyz".index(gas.slice.axis), gas.slice.offset
    else:
        axis, offset = int(abs(forward).argmax()), 0.0
    return axis, float(np.clip(gas.position[axis] + offset, *gas.bounds[:, axis]))
