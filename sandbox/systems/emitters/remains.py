"""The trails that outlive their particles. The dead stay where they died, for the picture alone."""

import numpy as np

from sandbox.compute import particles
from sandbox.compute.arrays import Array
from sandbox.compute.buffers import Buffer, Buffers
from sandbox.compute.scheduler import Scheduler

_DEAD_FOR = Buffer("dead_for")  # s


def matching(remains: Buffers | None, pool: Buffers) -> Buffers:
    """The same, or none at all if the trails in `pool` are of another length."""
    trail = pool.declared["trail"]
    if remains is not None and remains.declared["trail"] == trail:
        return remains
    return Buffers([*particles.BUFFERS, trail, _DEAD_FOR])


def add(remains: Buffers, pool: Buffers, dead: Array, most: int) -> None:
    """Those of `pool` that have these indices, until there are `most`."""
    dead = dead[: max(most - remains.count, 0)]
    first = remains.extend(len(dead))
    for name in remains.declared:
        remains[name][:, first:] = pool[name][:, dead] if name in pool else 0


def age(
    remains: Buffers, point: int | None, step: float, seconds: float, scheduler: Scheduler
) -> None:
    """As a step begins. Their trails run on into them, and are gone after `seconds`."""
    if len(gone := np.flatnonzero(remains["dead_for"][0] >= seconds)):
        remains.remove(gone, scheduler)
    remains["previous"][:] = remains["position"]
    remains["age"][:] += np.float32(step)
    remains["dead_for"][:] += np.float32(step)
    if point is not None:
        remains["trail"][3 * point : 3 * point + 3] = remains["position"]
