"""Where and when particles are born, and the events that such sites are made from."""

from typing import NamedTuple

from sandbox.compute.arrays import Indices, Table32
from sandbox.compute.jit import inline
from sandbox.compute.particles import COLOR, id_of
from sandbox.maths.vec import UP, Vec, load, put, wide
from sandbox.simulation.events import Event, EventArray


class Sites(NamedTuple):
    """Site k has the births up to `ends[k]`."""

    events: EventArray
    ends: Indices


Offspring = list[tuple[str, Sites]]  # Births in other emitters, by their names.


@inline
def normal_of(pool: Table32, normal_row: int, i: int) -> Vec:
    return wide(load(pool, normal_row, i)) if normal_row >= 0 else UP


@inline
def write_event(
    event: Event, pool: Table32, i: int, position: Vec, velocity: Vec, delay: float
) -> None:
    """Fill in all but the normal."""
    put(event.position, position)
    put(event.velocity, velocity)
    event.speed, event.delay = 0, delay
    event.id, event.color = id_of(pool, i), pool[COLOR, i]
