"""Distances from points to a line segment."""

import numpy as np
from numpy.typing import ArrayLike

from sandbox.compute.arrays import Array


def distances_to(start: ArrayLike, end: ArrayLike, points: Array) -> Array:
    """Of points, (..., 3)."""
    way, offsets = np.subtract(end, start), points - np.asarray(start)
    shares = (offsets @ way / max(way @ way, 1e-300)).clip(0, 1)
    distances: Array = np.linalg.norm(offsets - shares[..., None] * way, axis=-1)
    return distances
