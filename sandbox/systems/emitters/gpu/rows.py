from typing import NamedTuple

from sandbox.compute.gpu.buffers import GpuBuffers
from sandbox.compute.particles import LIFETIME


class Rows(NamedTuple):
    """Where a pool's optional buffers are, or `ABSENT`."""

    expiry: int  # The age at which a particle dies. It is the lifetime, unless it fades sooner.
    normal: int
    anchor: int
    acceleration: int
    trail: int
    slot: int
    foam: int
    pose: int
    trail_points: int

    @staticmethod
    def of(pool: GpuBuffers) -> "Rows":
        points = pool.declared["trail"].width // 3 if "trail" in pool else 0
        return Rows._make(
            (max(pool.row("expiry"), LIFETIME), *map(pool.row, Rows._fields[1:-1]), points)
        )
