"""A running scene: the order of a step, changes and snapshots."""

from sandbox.world.instant import Instant, instant_at, instant_of
from sandbox.world.world import (
    Entry,
    Snapshot,
    World,
    bytes_of,
    devices_of,
    ghost_places,
    missed_in,
    particles_of,
    runtime_of,
    series_of,
    watch,
)

__all__ = [
    "Entry",
    "Instant",
    "Snapshot",
    "World",
    "bytes_of",
    "devices_of",
    "ghost_places",
    "instant_at",
    "instant_of",
    "missed_in",
    "particles_of",
    "runtime_of",
    "series_of",
    "watch",
]
