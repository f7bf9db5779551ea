"""The inverse-square field of every point on every other, in float64."""

import math

import numpy as np

from sandbox.compute.arrays import Array, Table64, single
from sandbox.compute.jit import summing_kernel
from sandbox.compute.scheduler import Scheduler

_PAIRS_IN_A_BLOCK = 500_000


def direct_field(
    points: Array, strength: Array, wanted: int, softening: float, scheduler: Scheduler
) -> Array:
    """At the first `wanted` of `points`, (3, n): three rows of Σ s d / r³, then Σ s / r."""
    # In units of the whole's size, squares stay within the range of a float32.
    unit = 2.0 ** math.frexp(max(float(points.max() - points.min()), softening))[1]
    sources, field = np.empty((4, len(strength))), np.empty((4, wanted))
    sources[:3], sources[3] = points / unit, strength
    scheduler.map(
        lambda first, size: sum_all(sources, first, size, (softening / unit) ** 2, field),
        wanted,
        max(_PAIRS_IN_A_BLOCK // len(strength), 16),
    )
    field[:3] /= unit
    return field / unit


@summing_kernel
def sum_all(sources: Table64, first: int, size: int, core: float, field: Table64) -> None:
    x, y, z, strength = sources[0], sources[1], sources[2], sources[3]
    for i in range(first, first + size):
        ax, ay, az, depth = 0.0, 0.0, 0.0, 0.0
        for j in range(len(x)):
            dx, dy, dz = x[j] - x[i], y[j] - y[i], z[j] - z[i]
            square = dx * dx + dy * dy + dz * dz + core
            # A float32 root and one third-order correction are as exact as a true root, and faster.
            guess = np.float64(single(1) / math.sqrt(single(square))) if square > 1e-37 else 0.0
            error = 1.0 - square * guess * guess
            inverse = guess + guess * error * (0.5 + 0.375 * error)
            near = strength[j] * inverse
            pull = near * inverse * inverse
            ax, ay, az, depth = ax + dx * pull, ay + dy * pull, az + dz * pull, depth + near
        own = strength[i] / math.sqrt(core) if core > 1e-37 else 0.0
        field[0, i], field[1, i], field[2, i], field[3, i] = ax, ay, az, depth - own
