"""Rotations that take one direction to another."""

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.maths import quaternions

UP = np.array([0.0, 1.0, 0.0])
# The shortest turn from a direction spins wildly near its opposite. Ropes often hang straight
# down, but seldom point away from this.
_SKEW = np.array([0.48, 0.6, 0.64])


def unit(vectors: Array) -> Array:
    """(..., 3). One of no length points up."""
    length = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.where(length > 1e-20, vectors / np.maximum(length, 1e-20), UP)


def between(start: Array, end: Array) -> Array:
    """Quaternions, (..., 4), of the shortest turns between unit vectors that are not opposite."""
    cosine = (start * end).sum(axis=-1, keepdims=True)
    halfway = np.concatenate([np.cross(start, end), np.maximum(1 + cosine, 1e-30)], axis=-1)
    return quaternions.normalized(halfway)


def from_up(directions: Array) -> Array:
    """Quaternions, (..., 4), that take +Y to these vectors, (..., 3), and vary smoothly."""
    return quaternions.product(between(_SKEW, unit(directions)), between(UP, _SKEW))
