"""A sine that vectorises."""

from typing import Any

import numpy as np

from sandbox.core.jit import inline


@inline
def wave(turns: float, real: Any) -> float:
    """sin(2π turns) within 2%, with two continuous derivatives: the fifth Bernoulli polynomial."""
    t = turns - np.rint(turns)
    square = t * t
    value: float = t * (real(6) + square * (real(-240 / 7) + square * real(288 / 7)))
    return value
