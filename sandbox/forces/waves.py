"""An approximate sine that vectorises: two arcs of a parabola, smooth where they join."""

from typing import Any

import numpy as np

from sandbox.compute.jit import inline

ARC_PEAK = 1 / 16
MEAN_SQUARE = 8 / 15  # Of `fast_sine`.


@inline
def parabolic_arcs(turns: float, real: Any) -> float:
    """`fast_sine` times `ARC_PEAK`. It saves a product for callers that scale it anyway."""
    t = turns - np.rint(turns)
    value: float = t * (real(0.5) - abs(t))
    return value


@inline
def fast_sine(turns: float, real: Any) -> float:
    """sin(2π turns), within 0.06."""
    value: float = parabolic_arcs(turns, real) * real(1 / ARC_PEAK)
    return value
