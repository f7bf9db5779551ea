"""A look's curves over life, as lookup tables."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from sandbox.appearance.items import Points
from sandbox.appearance.look import Look
from sandbox.compute.arrays import Array
from sandbox.maths import colors

SAMPLES = 256


@lru_cache(maxsize=256)
def sampled(stops: Sequence[tuple[float, Any]] | None, end: float, channels: int) -> Array:
    """A curve or a gradient at even places from 0 to `end`, (SAMPLES, channels)."""
    if stops is None:
        return np.ones((SAMPLES, channels))
    places, where = [place for place, _ in stops], np.linspace(0, end, SAMPLES)
    if channels == 1:
        factors: Array = np.interp(where, places, [value for _, value in stops])[:, None]
        return factors
    swatches = np.array([colors.srgb(color) for _, color in stops])
    return colors.to_linear(np.column_stack([np.interp(where, places, c) for c in swatches.T]))


def curves_of(look: Look) -> tuple[Array, Array]:
    """Factors over life on linear colour and opacity, (SAMPLES, 4), and on size, (SAMPLES,)."""
    color = sampled(look.color_over_life, 1, 3)
    opacity = sampled(look.opacity_over_life, 1, 1)
    return np.hstack([color, opacity]), sampled(look.size_over_life, 1, 1)[:, 0]


def sample_index(age: Array, lifetime: Array) -> Array:
    """Each particle's row in the tables of `curves_of`."""
    rows: Array = ((age / lifetime).clip(0, 1) * (SAMPLES - 1)).astype(int)
    return rows


def appearance_of(points: Points) -> tuple[Array, Array, Array]:
    """Each particle's linear colour, (n, 3), opacity, (n,), and radius in metres, (n,)."""
    buffers, (tint, size) = points.buffers, curves_of(points.look)
    age = buffers["age"][0]
    at = sample_index(age, buffers["lifetime"][0])
    color = colors.BYTE_TO_LINEAR[colors.unpacked(buffers["color"][0])] * tint[at, :3]
    opacity = buffers["opacity"][0] * tint[at, 3] * (age >= 0)
    return color, opacity, buffers["size"][0] * size[at] / 2
