"""A stand-in for the sine that vectorises: two arcs of a parabola, smooth where they join."""

from typing import Any

import numpy as np

from sandbox.compute.jit import inline

ARC_PEAK = 1 / 16
MEAN_SQUARE = 8 / 15  # Of `wave`.


@inline
def arcs(turns: float, real: Any) -> float:
    """The wave at its natural height, `ARC_PEAK`, for callers that scale it anyway."""
    t = turns - np.rint(turns)
    value: float = t * (real(0.5) - abs(t))
    return value


@inline
def wave(turns: float, real: Any) -> float:
    """sin(2π turns), within 0.06."""
    value: float = arcs(turns, real) * real(1 / ARC_PEAK)
    return value
