"""A particle system: one emitter at work, with its pool."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from sandbox.appearance.drawing import Ribbon
from sandbox.colliders.collider import Collider
from sandbox.compute import particles
from sandbox.compute.arrays import Array
from sandbox.compute.buffers import Buffer, Buffers
from sandbox.compute.scheduler import Scheduler
from sandbox.forces.force import Force
from sandbox.maths.random import stream
from sandbox.simulation.clock import Tick
from sandbox.simulation.energy import Energy
from sandbox.systems.emitters import layout
from sandbox.systems.emitters.birth import Brood, Nursery
from sandbox.systems.emitters.children import Pace, events_along_paths
from sandbox.systems.emitters.emitter import Emitter
from sandbox.systems.emitters.layout import Sites
from sandbox.systems.emitters.mover import UNEVENTFUL, Mover, Outcome
from sandbox.systems.emitters.source import ScreenShare, Source

Offspring = list[tuple[str, Sites]]


class Surroundings(NamedTuple):
    """The rest of the scene, as far as emitters care."""

    seed: int
    forces: Iterable[Force]
    colliders: Mapping[str, Collider]
    screen_share: ScreenShare
    swept: Collection[str]  # The colliders that are on their way to where an edit has put them.


@dataclass
class EmitterState:
    """All that a system has to remember. Only the pool is ever changed in place."""

    pool: Buffers = field(default_factory=lambda: Buffers(particles.BUFFERS))
    born: int = 0
    dropped: int = 0
    wait: float = 0.0
    anchors: tuple[Collider, ...] = ()  # What the `anchor` column counts.
    # What happened in the last step, which began at `since`.
    since: float = 0.0
    broods: tuple[Brood, ...] = ()
    outcome: Outcome = UNEVENTFUL

    @property
    def nbytes(self) -> int:
        """What a copy takes, and keeps alive."""
        events = [self.outcome.deaths, *self.outcome.hits, *(b.sites.events for b in self.broods)]
        return 4 * len(self.pool.table) * (self.pool.count + 32) + sum(e.nbytes for e in events)

    def copy(self) -> "EmitterState":
        return replace(self, pool=self.pool.copy())


class EmitterActor:
    def __init__(self, scheduler: Scheduler) -> None:
        self.scheduler, self.state = scheduler, EmitterState()

    def configure(self, name: str, emitter: Emitter, around: Surroundings) -> None:
        """Take on new settings. The live particles stay."""
        self.emitter, self.key = emitter, stream(around.seed, name)
        self.mover = Mover(name, emitter, around.forces, around.colliders)
        self._nursery = Nursery(emitter, self.key, around.colliders)
        self._source = Source(name, emitter, self.key, self._nursery.shape, around.screen_share)
        self._triggers = {child.on for child in emitter.children}
        self._declare_columns(around.swept)

    def step(self, tick: Tick, inherited: list[Sites], remember: bool) -> Offspring:
        """Give birth, move, and bury. `inherited` are the births that parents asked for."""
        state, emitter, pool = self.state, self.emitter, self.state.pool
        state.since, state.broods, state.outcome = tick.start, (), UNEVENTFUL
        self._born_before_step = state.born
        if emitter.enabled and emitter.emits:
            own, state.wait = self._source.sites_in(tick, state.wait)
            inherited = inherited + own
        offspring = [
            each for sites in inherited for each in self.give_birth(sites, tick.start, tick.length)
        ]
        if not pool.count:
            return offspring
        if isinstance(emitter.draw, Ribbon):
            self._extend_trails(emitter.draw, tick)
        if "launch" in pool:
            pool["launch"][:] = pool["velocity"]
        state.outcome = self.mover.move(
            pool, tick, remember or "path" in self._triggers, self.scheduler
        )
        dead, deaths, hits = state.outcome
        offspring += self._children("death", deaths, tick.number)
        if "collision" in self._triggers:
            offspring += self._children("collision", layout.joined(hits), tick.number)
        if "path" in self._triggers:
            offspring += self._children_on_paths(tick)
        if len(dead):
            pool.remove(dead, self.scheduler)
        return offspring

    def energy(self, time: float) -> Energy:
        return self.mover.energy(self.state.pool, time)

    def sites_now(self, count: int, time: float) -> Sites:
        return self._source.sites(time, [0.0], [count])

    def give_birth(self, sites: Sites, time: float, step: float = 0.0) -> Offspring:
        """Those that will die of age within `step` seconds have already given up their room.

        They are in the pool until then, so no step has more than `max_particles` births.
        """
        state, emitter, pool = self.state, self.emitter, self.state.pool
        wanted = int(sites.ends[-1]) if emitter.enabled else 0
        room = emitter.max_particles - pool.count
        if step:
            most = emitter.max_particles - (state.born - self._born_before_step)
            if min(wanted, most) > room:
                expiry = pool["expiry" if emitter.min_opacity else "lifetime"]
                room += int(np.count_nonzero(pool["age"] + np.float32(step) >= expiry))
            room = min(room, most)
        size = max(min(wanted, room), 0)
        state.dropped += wanted - size
        if not size:
            return []
        brood = Brood(self._nursery, sites, state.born, size, time)
        first = self._nursery.deliver(brood, pool, self.scheduler)
        if len(pool.declared) > len(particles.BUFFERS):
            self._fill_optional_columns(pool.declared, first)
        state.born += size
        state.broods += (brood,)
        if "birth" in self._triggers:
            return list(self._children("birth", brood.events(self.scheduler), brood.first_id))
        return []

    def _children(
        self, on: str, events: Array, occasion: int, only: int = -1
    ) -> Iterator[tuple[str, Sites]]:
        if not len(events):
            return
        taken = 0.0
        for number, child in enumerate(self.emitter.children):
            if child.on != on:
                continue
            if only in (-1, number):
                key = stream(self.key, on, occasion, -1 if child.exclusive else number)
                sites = child.sites(events, key, taken if child.exclusive else 0.0)
                if len(sites.ends):
                    yield child.emitter, sites
            taken += child.probability * child.exclusive

    def _children_on_paths(self, tick: Tick) -> Iterator[tuple[str, Sites]]:
        pool, (dead, deaths, _) = self.state.pool, self.state.outcome
        for number, child in enumerate(self.emitter.children):
            if child.on == "path" and child.rate:
                pace = Pace(self.key ^ 1, child.rate, tick.length, pool.row("normal"))
                events = events_along_paths(pool.table, pool.count, dead, deaths, pace)
                yield from self._children("path", events, tick.number, only=number)

    def _extend_trails(self, ribbon: Ribbon, tick: Tick) -> None:
        sample, late = divmod(tick.number, trail_interval(ribbon, tick.length))
        if not late:
            row = 3 * (sample % ribbon.points)
            self.state.pool["trail"][row : row + 3] = self.state.pool["position"]

    def _declare_columns(self, swept: Collection[str]) -> None:
        state, emitter, pool = self.state, self.emitter, self.state.pool
        anchors = tuple(self.mover.course.colliders.values())
        widths = dict[str, int]()
        if emitter.min_opacity:
            widths["expiry"] = 1
        if any(collider.on_hit == "stick" for collider in anchors):
            widths["anchor"] = 1
        if any(
            child.inherit_normal and child.on in ("death", "path") for child in emitter.children
        ):
            widths["normal"] = 3
        if isinstance(emitter.draw, Ribbon):
            widths["trail"] = 3 * emitter.draw.points
        if self.mover.forces.has_mutual:  # What the others pull with, and the velocity a step ago.
            widths |= {"pull": 3, "launch": 3}
        fresh = pool.declare([*particles.BUFFERS, *(Buffer(*each) for each in widths.items())])
        self._fill_optional_columns(fresh | (widths.keys() & {"expiry"}), 0)
        if "normal" in fresh:
            pool["normal"][1] = 1
        if "anchor" in widths and anchors != state.anchors:
            rides = [name in swept for name in self.mover.course.colliders]
            renumbered = [0, *(_row_holding(old, anchors, rides) for old in state.anchors)]
            pool["anchor"][:] = np.take(renumbered, pool["anchor"].astype(int))
        state.anchors = anchors

    def _fill_optional_columns(self, names: Iterable[str], first: int) -> None:
        pool = self.state.pool
        if "expiry" in names:
            share = self.emitter.visible_share(pool["opacity"][0, first:])
            pool["expiry"][0, first:] = share * pool["lifetime"][0, first:]
        if "anchor" in names:
            pool["anchor"][0, first:] = 0
        if "pull" in names:
            pool["pull"][:, first:] = pool["launch"][:, first:] = 0
        if "trail" in names:
            for axis in range(3):
                pool["trail"][axis::3, first:] = pool["position"][axis, first:]


def trail_interval(ribbon: Ribbon, step: float) -> int:
    """Steps between the points of a trail."""
    return math.ceil(ribbon.seconds / (ribbon.points - 1) / step)


def _row_holding(was: Collider, anchors: tuple[Collider, ...], rides: list[bool]) -> int:
    """The anchor number of a collider after an edit, or 0 if it lets go of what stuck to it."""
    for number, now in enumerate(anchors, start=1):
        looks = {
            "color": now.color,
            "mottle": now.mottle,
            "visible": now.visible,
            "targets": now.targets,
            "position": now.position if rides[number - 1] else was.position,
        }
        if now == replace(was, restitution=now.restitution, friction=now.friction, **looks):  # type: ignore[arg-type]
            return number
    return 0
