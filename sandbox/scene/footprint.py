"""The most that a scene can come to hold, worked out from its settings alone."""

import math
from collections.abc import Iterator, Mapping
from graphlib import TopologicalSorter
from typing import NamedTuple

from sandbox.appearance.drawing import Ribbon
from sandbox.forces.force import Mutual
from sandbox.scene.document import Scene
from sandbox.schema.values import bounds
from sandbox.systems.emitters import layout
from sandbox.systems.emitters.children import Child
from sandbox.systems.emitters.emitter import Emitter

# Bytes, with room for a pool to grow and for a step's working arrays.
_PARTICLE, _TRAIL_POINT, _JOSTLED = 150, 28, 700
_VERTEX, _EVENT = 200, 3 * layout.EVENT.itemsize


class Share(NamedTuple):
    """What one thing accounts for."""

    keys: tuple[str, str]
    particles: int
    nodes: int
    nbytes: float


class Footprint(NamedTuple):
    shares: list[Share]

    @property
    def particles(self) -> int:
        return sum(share.particles for share in self.shares)

    @property
    def by_emitter(self) -> dict[str, int]:
        """The most particles of each."""
        return {s.keys[1]: s.particles for s in self.shares if s.keys[0] == "emitters"}

    @property
    def nodes(self) -> int:
        return sum(share.nodes for share in self.shares)

    @property
    def nbytes(self) -> float:
        return sum(share.nbytes for share in self.shares)


class _Flow(NamedTuple):
    """In any t seconds there are at most `surge + rate × t` events, and `total` ever."""

    surge: float = 0.0
    rate: float = 0.0
    total: float = 0.0

    def within(self, seconds: float) -> float:
        return min(self.surge + self.rate * seconds, self.total)

    def plus(self, other: "_Flow", times: float = 1.0) -> "_Flow":
        if not times:
            return self
        surge, rate, total = (min(a + b * times, 1e30) for a, b in zip(self, other, strict=True))
        return _Flow(surge, rate, total)


def footprint_of(scene: Scene) -> Footprint:
    """Particles are an upper bound, children included. Bytes are an estimate."""
    bodies = (
        Share(("bodies", name), 0, b.node_count, b.estimated_bytes)
        for name, b in scene.bodies.items()
    )
    colliders = (
        Share(("colliders", name), 0, 0, _VERTEX * collider.vertex_count)
        for name, collider in scene.colliders.items()
    )
    return Footprint([*_emitters(scene), *bodies, *colliders])


def _parents_first(emitters: Mapping[str, Emitter]) -> list[str]:
    family = TopologicalSorter[str](dict.fromkeys(emitters, ()))
    for name, emitter in emitters.items():
        for child in emitter.children:
            family.add(child.emitter, name)
    return list(family.static_order())


def _emitters(scene: Scene) -> Iterator[Share]:
    step = 1 / scene.simulation.step_rate
    mutual = [force for force in scene.forces.values() if isinstance(force, Mutual)]
    births = {name: _own_births(emitter) for name, emitter in scene.emitters.items()}
    for name in _parents_first(scene.emitters):
        emitter, born = scene.emitters[name], births[name]
        life = bounds(emitter.lifetime)[1] + step
        alive = min(born.within(life), emitter.max_particles) * emitter.enabled
        events = min(born.within(step), alive)
        # The dying stay until their step ends, beside those that have taken their room.
        held = min(born.within(life), alive + events)
        for child in emitter.children if alive else ():
            flow = _events(child, born, held, life, step)
            births[child.emitter] = births[child.emitter].plus(flow, bounds(child.count)[1])
            events += flow.within(step) if child.on == "path" else min(flow.within(step), held)
        each = _PARTICLE + _JOSTLED * any(force.acts_on(name) for force in mutual)
        each += _TRAIL_POINT * emitter.draw.points if isinstance(emitter.draw, Ribbon) else 0
        yield Share(("emitters", name), math.ceil(alive), 0, held * each + events * _EVENT)


def _own_births(emitter: Emitter) -> _Flow:
    speed = emitter.motion.top_speed if emitter.motion else 0.0
    rate = emitter.rate + emitter.rate_per_metre * speed + emitter.rate_per_screen
    rate *= max(factor for _, factor in emitter.rate_over_time or [(0, 1)])
    rate += emitter.rate_variation
    lasts = 1e18 if emitter.duration is None else emitter.duration
    flow = _Flow(1, rate, rate * lasts + 1) if rate else _Flow()
    for burst in emitter.bursts:
        repeats = 1 / burst.interval if burst.interval else 0.0
        flow = flow.plus(_Flow(1, repeats, burst.fired_before(lasts)), bounds(burst.count)[1])
    return flow


def _events(child: Child, born: _Flow, alive: float, life: float, step: float) -> _Flow:
    if child.on == "birth":
        return born
    if child.on == "death":  # Those born over a whole lifetime may all die at once.
        return _Flow(alive, born.rate, born.total)
    pace = child.rate if child.on == "path" else 1 / step
    return _Flow(alive, alive * pace, born.total * (life * pace + 1))
