"""Particles as lights. They are world state, so a rewound world is lit as it was."""

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.maths import colors
from sandbox.systems.emitters.curves import SAMPLES, curves_of
from sandbox.world import Instant

MOST_LIGHTS = 8


def brightest_lights(instant: Instant) -> tuple[Array, Array]:
    """Position and radius squared, (n, 4), and linear colour at 1 m, (n, 3)."""
    found: list[Array] = []
    for system in instant.systems.values():
        pool, emitter = system.state.pool, system.emitter
        if not emitter.light or not pool.count:
            continue
        age = pool["age"][0] - instant.lag
        at = ((age / pool["lifetime"][0]).clip(0, 1) * (SAMPLES - 1)).astype(int)
        tint, size = curves_of(emitter)
        power = emitter.light * pool["opacity"][0] * tint[at, 3] * (age >= 0)
        best = np.argsort(-power, kind="stable")[:MOST_LIGHTS]
        color = colors.BYTE_TO_LINEAR[colors.unpacked(pool["color"][0, best])] * tint[at[best], :3]
        position = pool["position"][:, best] - instant.lag * pool["velocity"][:, best]
        radius = np.maximum(pool["size"][0, best] * size[at[best]] / 2, 0.05)
        found.append(np.column_stack([position.T, radius**2, color, power[best]]))
    if not found:
        return np.zeros((0, 4)), np.zeros((0, 3))
    lights: Array = np.concatenate(found)
    lights = lights[np.argsort(-lights[:, 7], kind="stable")[:MOST_LIGHTS]]
    return lights[:, :4], lights[:, 4:7] * lights[:, 7:]
