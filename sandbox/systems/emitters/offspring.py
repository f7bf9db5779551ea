"""From the events of an emitter's particles to the births that its children ask for."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from sandbox.compute.arrays import Array
from sandbox.compute.buffers import Buffers
from sandbox.maths import random
from sandbox.simulation.children import BodyChild, Child
from sandbox.simulation.clock import Tick
from sandbox.systems.emitters.children import PathRule, Rule, events_along_paths
from sandbox.systems.emitters.emitter import Emitter
from sandbox.systems.emitters.sites import Sites

C = TypeVar("C", bound=Child | BodyChild)


def rules_of(
    children: Sequence[C], stream: int, on: str, occasion: int
) -> Iterator[tuple[C, Rule]]:
    """Those of the children that answer an event. `occasion` tells it from others of its kind."""
    taken = 0.0
    for number, child in enumerate(children):
        if child.on == on:
            own = random.stream(stream, on, occasion, -1 if child.exclusive else number)
            yield child, Rule.of(child, own, taken if child.exclusive else 0.0)
            taken += child.probability * child.exclusive


def offspring_of(
    children: Sequence[C], stream: int, on: str, events: Array, occasion: int
) -> Iterator[tuple[str, Sites]]:
    for child, rule in rules_of(children, stream, on, occasion) if len(events) else ():
        if len((sites := rule.sites(events)).ends):
            yield child.emitter, sites


def offspring_on_paths(
    emitter: Emitter, stream: int, pool: Buffers, dead: Array, deaths: Array, tick: Tick
) -> Iterator[tuple[str, Sites]]:
    """After a step, while its dead are still in the pool."""
    for child, rule in rules_of(emitter.children, stream, "path", tick.number):
        if child.rate:
            path = PathRule(stream ^ 1, child.rate, tick.length, pool.row("normal"))
            sites = rule.sites(events_along_paths(pool.table, pool.count, dead, deaths, path))
            if len(sites.ends):
                yield child.emitter, sites
