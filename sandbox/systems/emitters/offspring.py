"""From the events of an emitter's particles to the births that its children ask for."""

from collections.abc import Iterator

from sandbox.compute.arrays import Array
from sandbox.compute.buffers import Buffers
from sandbox.maths import random
from sandbox.simulation.clock import Tick
from sandbox.systems.emitters.children import PathRule, events_along_paths
from sandbox.systems.emitters.emitter import Emitter
from sandbox.systems.emitters.sites import Sites


def offspring_of(
    emitter: Emitter, stream: int, on: str, events: Array, occasion: int, only: int = -1
) -> Iterator[tuple[str, Sites]]:
    """`occasion` tells these events from others of their kind. `only` is one child's number."""
    taken = 0.0
    for number, child in enumerate(emitter.children if len(events) else ()):
        if child.on != on:
            continue
        if only in (-1, number):
            own = random.stream(stream, on, occasion, -1 if child.exclusive else number)
            sites = child.sites(events, own, taken if child.exclusive else 0.0)
            if len(sites.ends):
                yield child.emitter, sites
        taken += child.probability * child.exclusive


def offspring_on_paths(
    emitter: Emitter, stream: int, pool: Buffers, dead: Array, deaths: Array, tick: Tick
) -> Iterator[tuple[str, Sites]]:
    """After a step, while its dead are still in the pool."""
    for number, child in enumerate(emitter.children):
        if child.on == "path" and child.rate:
            rule = PathRule(stream ^ 1, child.rate, tick.length, pool.row("normal"))
            events = events_along_paths(pool.table, pool.count, dead, deaths, rule)
            yield from offspring_of(emitter, stream, "path", events, tick.number, only=number)
