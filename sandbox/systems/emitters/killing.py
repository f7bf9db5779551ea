"""Deaths that the resolver does not see: on soft bodies, and in grains or a liquid."""

from typing import NamedTuple

from sandbox.colliders import protocol
from sandbox.colliders.broad_phase import ColliderTable
from sandbox.colliders.protocol import Arc
from sandbox.colliders.resolver import earliest
from sandbox.compute.arrays import Array, Indices, Table32
from sandbox.compute.buffers import Buffers
from sandbox.compute.jit import inline, kernel
from sandbox.compute.particles import AGE, POSITION, PREVIOUS, VELOCITY
from sandbox.maths.vec import ZERO, dot, load, put, wide
from sandbox.simulation.events import Event, EventArray
from sandbox.systems.emitters.sites import normal_of, write_event


class Rule(NamedTuple):
    radius: float  # m
    step: float  # s
    normal_row: int


@inline
def meet_deadly(
    pool: Table32, i: int, colliders: ColliderTable, rule: Rule, death: Event, hit: Event
) -> tuple[bool, bool]:
    """Whether its path met one, and whether that is a hit too. It then writes those events."""
    start, begin = wide(load(pool, PREVIOUS, i)), max(rule.step - pool[AGE, i], 0.0)
    path = Arc(start, wide(load(pool, POSITION, i)) - start, wide(ZERO))
    impact, row = earliest(colliders, path, begin, rule.step - begin, rule.radius, -1)
    if row < 0:
        return False, False
    collider, velocity = colliders.rows[row], wide(load(pool, VELOCITY, i))
    position, delay = start + path.lead * impact.share, begin + impact.share * (rule.step - begin)
    write_event(death, pool, i, position, velocity, delay)
    put(death.normal, normal_of(pool, rule.normal_row, i))
    if collider.response == protocol.KILL:
        write_event(hit, pool, i, position, velocity, delay)
        put(hit.normal, impact.normal)
        hit.speed = max(dot(wide(collider.velocity) - velocity, impact.normal), 0.0)
    return True, collider.response == protocol.KILL


@kernel
def find_killed(
    pool: Table32,
    colliders: ColliderTable,
    rule: Rule,
    dead: Indices,
    deaths: EventArray,
    hits: EventArray,
) -> tuple[int, int]:
    """Returns the counts of deaths and of hits."""
    died, hit = 0, 0
    for i in range(len(dead)):
        dies, is_hit = meet_deadly(pool, i, colliders, rule, deaths[died], hits[hit])
        dead[died] = i
        died, hit = died + dies, hit + is_hit
    return died, hit


def expire(pool: Buffers, chosen: Array) -> None:
    """The particles with these indices die where they are, as the next step begins."""
    for name in pool.declared.keys() & {"lifetime", "expiry"}:
        pool[name][0, chosen] = pool["age"][0, chosen].clip(min=1e-6)
