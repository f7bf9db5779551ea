"""A step of all the walkers in a world."""

import math
from collections.abc import Sequence

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.forces.force import RATE
from sandbox.geometry.neighbours import some_pairs
from sandbox.simulation.clock import Tick
from sandbox.simulation.collider_set import ColliderSet
from sandbox.systems.walkers.actor import WalkersActor
from sandbox.systems.walkers.steering import Throng, anticipate, separate
from sandbox.systems.walkers.walls import slide

_LEAST_RATE = 30  # Substeps a second.
_SIGHT = 24  # Radii.
_FASTEST = 20.0  # m/s, however hard they are pushed
_MOST_ROUNDS, _OVERLAP = 30, 0.005  # They are parted until the worst is this share of their radii.


def step(actors: Sequence[WalkersActor], tick: Tick) -> None:
    substeps = max(math.ceil(tick.length * _LEAST_RATE - 1e-9), 1)
    field = np.hstack([actor.field(tick) for actor in actors])
    walls = [actor.shared.colliders.select(actor.name) for actor in actors]
    for actor in actors:
        actor.state = actor.state._replace(previous=actor.state.pose)
    for colliders in walls:
        colliders.place(tick.start, tick.end, tick)
    seconds = tick.length / substeps
    for number in range(substeps):
        _substep(actors, walls, field, (number + 1) * seconds, seconds)


def _substep(
    actors: Sequence[WalkersActor],
    walls: Sequence[ColliderSet],
    field: Array,
    clock: float,
    seconds: float,
) -> None:
    """It ends `clock` seconds into the step."""
    counts = [actor.settings.count for actor in actors]
    firsts = np.cumsum([0, *counts]).tolist()

    def each(key: str) -> Array:
        return np.repeat([float(getattr(actor.settings, key)) for actor in actors], counts)

    way = np.hstack([actor.choose_ways(own) for actor, own in zip(actors, walls, strict=True)])
    position = np.hstack([actor.state.pose.position for actor in actors])
    velocity = np.hstack([actor.state.velocity for actor in actors])
    radius, way = each("radius"), np.ascontiguousarray(way)
    pull, gap = field[:RATE].copy(), np.full(len(radius), np.inf)
    seen, _ = some_pairs(_SIGHT * radius.max(), position)
    anticipate(Throng(position, velocity, way, radius, each("foresight")), seen, seconds, pull, gap)

    # The exact solution of dv/dt = (wanted - v) / relaxation + pull - drag * v.
    free_speed, eagerness = (
        np.hstack([actor.free_speed for actor in actors]),
        1 / each("relaxation"),
    )
    wanted = way * np.minimum(free_speed, (gap + 1e-9) / (each("headway") + 1e-30))
    rate = eagerness + field[RATE].clip(0)
    steady = (wanted * eagerness + pull) / rate
    steady[1] = 0
    spent = -np.expm1(-rate * seconds)
    planned = (
        position + _capped(steady + (velocity - steady) * (spent / (rate * seconds))) * seconds
    )
    velocity = velocity + (steady - velocity) * spent

    end = planned.copy()
    near, _ = some_pairs(3 * radius.max(), end)
    for _ in range(_MOST_ROUNDS):
        before = end.copy()
        overlap = separate(radius, near, end)
        # Walls have the last word.
        for actor, colliders, first in zip(actors, walls, firsts, strict=False):
            own = actor.settings.radius, first, actor.settings.count
            slide(colliders.table, np.ones(len(colliders), np.uint8), clock, *own, position, end)
        if overlap < _OVERLAP and abs(end - before).max() < _OVERLAP * radius.max():
            break
    # Contact may slow or turn them, but it flings nobody.
    velocity = _capped(velocity + (end - planned) / seconds, np.hypot(*_capped(velocity)[::2]))
    for actor, first, last in zip(actors, firsts, firsts[1:], strict=False):
        part = np.s_[:, first:last]
        actor.move(end[part].copy(), velocity[part].copy(), way[part], seconds)


def _capped(velocity: Array, most: Array | float = _FASTEST) -> Array:
    capped: Array = velocity * np.minimum(most / (np.hypot(*velocity[::2]) + 1e-30), 1)
    return capped
