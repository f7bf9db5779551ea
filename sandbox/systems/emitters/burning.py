"""Flammable particles. A blade of grass is left as stubble, and any other dies as it burns out."""

import numpy as np

from sandbox.appearance.drawing import Strand
from sandbox.schema.values import bounds
from sandbox.simulation.burning import Parts, burn_on
from sandbox.simulation.clock import Tick
from sandbox.systems.emitters.actor import EmitterActor


def burn(actor: EmitterActor, tick: Tick) -> None:
    emitter, pool = actor.settings, actor.pool
    if not (pool.count and (material := emitter.flammable)):
        return
    position, width = pool["position"].astype(float), sum(bounds(emitter.size)) / 2
    length = width
    if isinstance(emitter.draw, Strand):
        position += pool["velocity"] * np.float32(emitter.draw.seconds / 3)  # Part-way up.
        length = abs(sum(bounds(emitter.speed))) / 2 * emitter.draw.seconds
    parts = Parts(actor.name, position, pool["id"][0], width * length, material.reach)
    pool["burn"][:] = burn_on(pool["burn"], parts, material, actor.shared, tick)
    if not actor.is_rooted:
        is_spent = pool["burn"][1] >= 1
        for name in {"lifetime", "expiry"} & pool.declared.keys():
            pool[name][0, is_spent] = pool["age"][0, is_spent]
