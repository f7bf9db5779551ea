"""Clamps on a particle's position, velocity and acceleration, so that float32 cannot overflow.

Their squares, and their products with the strongest drag, are still finite.
"""

import numpy as np

from sandbox.compute.arrays import Array, single
from sandbox.compute.jit import inline
from sandbox.maths.vec import Vec

FURTHEST = 1e15  # m along an axis
FASTEST = 1e12  # m/s along an axis
STRONGEST = 1e15  # m/s², from mutual forces


def clamped_array(values: Array, limit: float) -> Array:
    clamped: Array = np.fmax(np.fmin(values, limit), -limit)
    return clamped


@inline
def clamped(value: float, limit: float) -> float:
    """In float32. Unlike `min` and `max`, these comparisons leave no NaN."""
    most: float = single(limit)
    below: float = single(value) if single(value) < most else most
    return below if below > -most else -most


@inline
def clamped_vec(vector: Vec, limit: float) -> Vec:
    return Vec(clamped(vector.x, limit), clamped(vector.y, limit), clamped(vector.z, limit))
