"""Particles in `space = "local"`, which are carried along as their emitter moves.

They are born and fly as if it stood still through the step, and are then shifted by its move.
"""

from typing import Any

import numpy as np

from sandbox.compute.arrays import Array, single
from sandbox.compute.gpu.glsl.arguments import Single
from sandbox.maths.bounds import FURTHEST, clamped_array, clamped_vec
from sandbox.maths.vec import Vec, load, store
from sandbox.simulation.clock import Tick
from sandbox.systems.emitters.actor import EmitterActor
from sandbox.systems.emitters.source import place_of


def ride(actor: EmitterActor, time: float, tick: Tick) -> None:
    """Bring them to where the emitter is at a time within the step."""
    place = place_of(actor.name, actor.settings, time, tick)
    before, actor.origin = actor.origin, place
    if before is not None and (shift := clamped_array(place - before, FURTHEST)).any():
        _shift(actor, shift)


def _shift(actor: EmitterActor, shift: Array) -> None:
    pool, devices = actor.storage, actor.shared.devices
    rows = [pool.row("position")]
    if trail := pool.declared.get("trail"):
        rows += range(pool.row("trail"), pool.row("trail") + trail.width, 3)
    if actor.gpu and devices.gpu:
        with devices.attempt() as gpu:
            given = np.array(rows, np.int32), Single(Vec.of(shift))
            for page in actor.gpu.pool.pages():
                gpu.run(_shift_one, page.alive, page.table, *given)
        if devices.gpu:
            actor.gpu.pool.changed()
            return
    actor.move_to_cpu()
    for row in rows:
        actor.pool.table[row : row + 3, : actor.pool.count] += single(shift)[:, None]


def _shift_one(i: int, table: Any, rows: Any, shift: Vec) -> None:
    for k in range(len(rows)):
        store(table, rows[k], i, clamped_vec(load(table, rows[k], i) + shift, FURTHEST))
