"""How particles and their events lie in memory."""

from collections.abc import Iterable
from typing import Annotated, Any, NamedTuple

import numpy as np

from sandbox.compute.arrays import Array, Indices, Layout, Table32
from sandbox.compute.jit import inline
from sandbox.compute.particles import COLOR, WHITE, id_of
from sandbox.maths.vec import UP, Vec, load, put, wide

EVENT = np.dtype(
    [
        ("position", "f4", 3),
        ("velocity", "f4", 3),
        ("normal", "f4", 3),
        ("speed", "f4"),  # Into the surface, for a hit.
        ("delay", "f4"),  # s since the step began
        ("id", "u4"),
        ("color", "u4"),
    ]
)
Event = Annotated[Any, Layout(EVENT, 0)]
EventArray = Annotated[Array, Layout(EVENT, 1)]
NO_EVENTS = np.zeros(0, EVENT)
_BLANK = np.array([((0, 0, 0), (0, 0, 0), UP, 0, 0, 0, WHITE)], EVENT)


class Sites(NamedTuple):
    """Where and when particles are born. Site k has the births up to `ends[k]`."""

    events: EventArray
    ends: Indices


def blank_events(count: int) -> Array:
    return _BLANK.repeat(count)


def copied(events: Array, count: int) -> Array:
    """The first `count` events. As raw bytes, because NumPy copies records field by field."""
    return np.frombuffer(bytearray(events[:count].view(np.uint8)), EVENT) if count else NO_EVENTS


def joined(parts: Iterable[Array]) -> Array:
    """Event arrays end to end."""
    parts = [part for part in parts if len(part)]
    if len(parts) < 2:
        return parts[0] if parts else NO_EVENTS
    return np.frombuffer(bytearray().join(part.view(np.uint8).data for part in parts), EVENT)


@inline
def normal_of(pool: Table32, normal_row: int, i: int) -> Vec:
    return wide(load(pool, normal_row, i)) if normal_row >= 0 else UP


@inline
def record(event: Event, pool: Table32, i: int, position: Vec, velocity: Vec, delay: float) -> None:
    """Fill in all but the normal."""
    put(event.position, position)
    put(event.velocity, velocity)
    event.speed, event.delay = 0, delay
    event.id, event.color = id_of(pool, i), pool[COLOR, i]
