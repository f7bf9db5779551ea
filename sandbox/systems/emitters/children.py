"""The hierarchy: particles that give birth to another emitter's particles."""

import math
from typing import Literal, NamedTuple

import numpy as np

from sandbox.compute import particles
from sandbox.compute.arrays import Array, Indices, Table32
from sandbox.compute.jit import kernel
from sandbox.compute.scheduler import scratch
from sandbox.maths.random import rng_for, uniform
from sandbox.maths.vec import UP, load, put, wide
from sandbox.schema.declarations import NOT_NEGATIVE, REQUIRED, SHARE, declare, param
from sandbox.schema.values import IntegerRange, Name, Number, Switch, bounds
from sandbox.simulation.events import EVENT, EventArray
from sandbox.systems.emitters.sites import Sites, normal_of, write_event


@declare
class Child:
    """Births in another emitter, where and when something happens to one of these particles."""

    emitter: Name = param(REQUIRED, "Whose particles are born", refers_to=("emitters",))
    on: Literal["death", "birth", "collision", "path"] = param("death", "What sets it off")
    count: IntegerRange = param(1, "How many each time", limits=(0, 1e7), slider=(1, 500))
    rate: Number = param(
        30.0,
        "How often; only for `path`",
        unit="1/s",
        limits=(0, 1e5),
        slider=(1, 1000),
        logarithmic=True,
    )
    probability: Number = param(1.0, "The chance each time", limits=SHARE)
    exclusive: Switch = param(
        False, "Of the children so marked, at most one answers each event", advanced=True
    )
    min_speed: Number = param(
        0.0,
        "Ignore softer collisions",
        unit="m/s",
        limits=NOT_NEGATIVE,
        slider=(0, 20),
        advanced=True,
    )
    inherit_color: Switch = param(False, "Multiply by the parent's colour", advanced=True)
    inherit_normal: Switch = param(
        False, "Turn its +Y to the surface that the parent hit, or was born on", advanced=True
    )

    def sites(self, events: Array, stream: int, chance_taken: float) -> Sites:
        """The births for one step's events. `chance_taken` belongs to exclusive siblings."""
        sites = Sites(np.empty(len(events), EVENT), np.empty(len(events), np.int64))
        rule = _Rule(
            stream,
            (chance_taken, chance_taken + self.probability),
            bounds(self.count),
            self.min_speed if self.on == "collision" else 0.0,
            self.inherit_color,
            self.inherit_normal,
        )
        chosen = choose(events, rule, *sites)
        return Sites(sites.events[:chosen], sites.ends[:chosen])


class _Rule(NamedTuple):
    stream: int
    chances: tuple[float, float]
    counts: tuple[float, float]
    min_speed: float
    inherit_color: bool
    inherit_normal: bool


@kernel
def choose(events: EventArray, rule: _Rule, sites: EventArray, ends: Indices) -> int:
    chosen, total = 0, 0
    for k in range(len(events)):
        rng = rng_for(rule.stream, k)
        if events[k].speed < rule.min_speed:
            continue
        if not rule.chances[0] <= uniform(rng, 0) < rule.chances[1]:
            continue
        total += int(rule.counts[0] + (rule.counts[1] - rule.counts[0] + 1.0) * uniform(rng, 1))
        sites[chosen], ends[chosen] = events[k], total
        if not rule.inherit_color:
            sites[chosen].color = particles.WHITE
        if not rule.inherit_normal:
            put(sites[chosen].normal, UP)
        chosen += 1
    return chosen


class PathRule(NamedTuple):
    stream: int
    rate: float  # 1/s
    step: float  # s
    normal_row: int


def events_along_paths(
    pool: Array, count: int, dead: Array, deaths: Array, rule: PathRule
) -> Array:
    """Evenly timed events on the paths of this step, in memory that the next call reuses."""
    room = 256
    while True:
        events = scratch("path events", (room,), EVENT)
        found = mark_paths(pool, count, dead, deaths, rule, events)
        if found <= room:
            return events[:found]
        room = found


@kernel
def mark_paths(
    pool: Table32, count: int, dead: Indices, deaths: EventArray, rule: PathRule, events: EventArray
) -> int:
    found, next_dead = 0, 0
    for i in range(count):
        age, end = np.float64(pool[particles.AGE, i]), rule.step
        if next_dead < len(dead) and dead[next_dead] == i:
            end = deaths[next_dead].delay
            next_dead += 1
        begin = max(rule.step - age, 0.0)
        # Siblings are out of phase, or their trails would form rings.
        phase = (age - rule.step) * rule.rate + uniform(
            rng_for(rule.stream, particles.id_of(pool, i)), 0
        )
        first, last = math.ceil(phase + begin * rule.rate), math.ceil(phase + end * rule.rate)
        for mark in range(first, min(last, first + len(events) - found)):
            delay = (mark - phase) / rule.rate
            before = wide(load(pool, particles.PREVIOUS, i))
            after = wide(load(pool, particles.POSITION, i))
            position = before + (after - before) * ((delay - begin) / (end - begin))
            velocity = wide(load(pool, particles.VELOCITY, i))
            event = events[found + mark - first]
            write_event(event, pool, i, position, velocity, delay)
            put(event.normal, normal_of(pool, rule.normal_row, i))
        found += max(last - first, 0)
    return found
