"""Random places on the ground that keep their distance."""

import math

import numpy as np

from sandbox.compute.arrays import Array


def scattered(
    count: int, size: tuple[float, float], gap: float, random: np.random.Generator
) -> Array:
    """(count, 3), m: a jittered grid in XZ, in a rectangle about the origin.

    No two are nearer than `gap`, which is positive. The rectangle grows if they need more room.
    """
    width, depth = (max(side, gap) for side in size)
    columns = min(max(round(math.sqrt(count * width / depth)), 1), count)
    shape = np.array([columns, math.ceil(count / columns)])
    cell = np.maximum(np.divide(size, shape), gap)
    taken = random.random(shape.prod()).argsort()[:count]
    cells = np.column_stack([taken % columns, taken // columns]) - (shape - 1) / 2
    places = cells * cell + (random.random((count, 2)) - 0.5) * (cell - gap)
    level: Array = np.insert(places, 1, 0.0, axis=1)
    return level
