"""A sine that vectorises."""

from typing import Any

import numpy as np

from sandbox.core.jit import inline


@inline
def wave(turns: float, real: Any) -> float:
    """sin(2π turns) within 2%, with two continuous derivatives: the fifth Bernoulli polynomial."""
    t = turns - np.floor(turns + real(0.5))
    square = t * t
    value: float = t * (real(1) - real(4) * square) * (real(6.0) - real(72 / 7) * square)
    return value
