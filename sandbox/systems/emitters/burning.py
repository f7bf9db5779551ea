"""Particles that burn, melt or are quenched. A burnt blade is left as stubble; the others die."""

import numpy as np

from sandbox.appearance.drawing import Strand
from sandbox.compute.arrays import Array
from sandbox.schema.values import bounds
from sandbox.simulation.burning import (
    Parts,
    burn_on,
    give_steam,
    report_catching,
    touched_by_hotter,
    touched_by_wet,
)
from sandbox.simulation.clock import Tick
from sandbox.simulation.gases import BOILING
from sandbox.systems.emitters.actor import EmitterActor
from sandbox.systems.emitters.killing import expire

_REACH = 0.1  # m, from which a spark melts a particle or a drop quenches one


def burn(actor: EmitterActor, tick: Tick) -> None:
    pool = actor.pool
    if not (pool.count and (material := actor.settings.flammable)):
        return
    parts = _parts_of(actor, material.reach)
    after = burn_on(pool["burn"], parts, material, actor.shared, tick)
    report_catching(pool["burn"], after, parts, actor.shared, tick)
    pool["burn"][:] = after
    if not actor.is_rooted:
        expire(pool, np.flatnonzero(after[1] >= 1))


def melt(actor: EmitterActor, tick: Tick) -> None:
    if actor.pool.count and (limit := actor.settings.melts_above):
        parts, shared = _parts_of(actor, _REACH), actor.shared
        melts = shared.gases.temperature_at(parts.position) > limit
        melts[touched_by_hotter(limit, parts, shared, tick)] = True
        _boil_away(actor, parts, np.flatnonzero(melts))


def quench(actor: EmitterActor, tick: Tick) -> None:
    if actor.pool.count and can_be_quenched(actor):
        parts = _parts_of(actor, _REACH)
        _boil_away(actor, parts, np.unique(touched_by_wet(parts, actor.shared, tick)))


def can_be_quenched(actor: EmitterActor) -> bool:
    others = (each for each in actor.shared.groups.all.values() if each is not actor.group)
    return actor.settings.temperature > BOILING and any(each.drop_radius for each in others)


def _boil_away(actor: EmitterActor, parts: Parts, chosen: Array) -> None:
    if len(chosen):
        give_steam(parts, chosen, actor.shared)
        expire(actor.pool, chosen)


def _parts_of(actor: EmitterActor, reach: float) -> Parts:
    emitter, pool = actor.settings, actor.pool
    position, width = pool["position"].astype(float), sum(bounds(emitter.size)) / 2
    length = width
    if isinstance(emitter.draw, Strand):
        position += pool["velocity"] * np.float32(emitter.draw.seconds / 3)  # Part-way up.
        length = abs(sum(bounds(emitter.speed))) / 2 * emitter.draw.seconds
    return Parts(actor.name, position, pool["id"][0], width * length, reach, actor.forces.is_liquid)
