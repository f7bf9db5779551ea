"""An emitter as kernels see it: one small record. A new setting is a write into it."""

from typing import Annotated, Any

import numpy as np

from sandbox.compute.arrays import Array, Layout
from sandbox.compute.buffers import DESCRIPTOR
from sandbox.systems.emitters.birth import SPAWN_DATA

EMITTER_DATA = np.dtype(
    [
        # State.
        ("pool", DESCRIPTOR),
        ("born", "i8"),
        ("dropped", "i8"),
        ("wait", "f8"),  # The share of a birth that is still to accumulate.
        ("deferred_step", "f8"),  # s. Unless it is 0, steps of this length leave the ages alone,
        ("steps_owed", "i8"),  # and count themselves here.
        # Births at a steady rate.
        ("rate", "f8"),  # 1/s
        ("steady_until", "f8"),  # s on its own clock. From then on, births need its schedule.
        ("start", "f8"),  # s
        ("prewarm", "f8"),  # s
        ("max_particles", "i8"),
        ("position", "f8", 3),  # m
        ("offset", "f8", 3),  # m from there, as this step begins, if it is on its way.
        ("velocity", "f8", 3),  # m/s, likewise
        ("spawn", SPAWN_DATA),
        # Motion.
        ("field", "f4", (4, 1)),  # The sum of the uniform forces.
        ("radius", "f8"),  # m
        ("bounciness", "f8"),
        ("mass", "f8"),  # kg
        # Rows of its pool, or `ABSENT`.
        ("expiry_row", "i8"),  # The age at which a particle dies.
        ("anchor_row", "i8"),  # 1 + the row of the collider that it is stuck to, or 0.
        ("normal_row", "i8"),
        ("pose_row", "i8"),
        ("acceleration_row", "i8"),  # From other particles.
        ("flies", "?"),  # Otherwise its particles only age: they are strands, or in a fluid.
        ("keeps_previous", "?"),
    ],
    align=True,
)
EmitterData = Annotated[Any, Layout(EMITTER_DATA, 0)]
EmitterTable = Annotated[Array, Layout(EMITTER_DATA, 1)]

# Consecutive particles of one emitter, which fit in the first-level cache.
TILE_DATA = np.dtype(
    [
        ("emitter", "i8"),
        ("first", "i8"),  # In its pool.
        ("size", "i8"),
        ("offset", "i8"),  # The particles in the tiles before it.
        ("deaths", "i8"),
        ("hits", "i8"),
    ]
)
Tiles = Annotated[Array, Layout(TILE_DATA, 1)]
