"""Looks over life, as tables."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.maths import colors
from sandbox.systems.emitters.actor import EmitterActor
from sandbox.systems.emitters.emitter import Emitter

SAMPLES = 256


@lru_cache(maxsize=256)
def sampled(keys: Sequence[tuple[float, Any]] | None, end: float, channels: int) -> Array:
    """A curve or a gradient at even places from 0 to `end`, (SAMPLES, channels)."""
    if keys is None:
        return np.ones((SAMPLES, channels))
    places, where = [place for place, _ in keys], np.linspace(0, end, SAMPLES)
    if channels == 1:
        factors: Array = np.interp(where, places, [value for _, value in keys])[:, None]
        return factors
    swatches = np.array([colors.srgb(color) for _, color in keys])
    return colors.to_linear(np.column_stack([np.interp(where, places, c) for c in swatches.T]))


def curves_of(emitter: Emitter) -> tuple[Array, Array]:
    """Factors over life on linear colour and opacity, (SAMPLES, 4), and on size, (SAMPLES,)."""
    color = sampled(emitter.color_over_life, 1, 3)
    opacity = sampled(emitter.opacity_over_life, 1, 1)
    return np.hstack([color, opacity]), sampled(emitter.size_over_life, 1, 1)[:, 0]


def looks_now(system: EmitterActor, lag: float = 0.0) -> tuple[Array, Array, Array]:
    """Linear colour, (n, 3), opacity, (n,), and radius in metres, (n,), `lag` seconds ago."""
    pool, (tint, size) = system.state.pool, curves_of(system.emitter)
    age = pool["age"][0] - lag
    at = ((age / pool["lifetime"][0]).clip(0, 1) * (SAMPLES - 1)).astype(int)
    color = colors.BYTE_TO_LINEAR[colors.unpacked(pool["color"][0])] * tint[at, :3]
    return color, pool["opacity"][0] * tint[at, 3] * (age >= 0), pool["size"][0] * size[at] / 2
