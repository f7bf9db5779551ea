"""Choosing a gas's resolution so that it plays in real time."""

import math

import numpy as np
from numpy.typing import ArrayLike

from sandbox.scene.document import Scene

# Cell-steps a second: half of what two cores do, which leaves time for drawing.
REAL_TIME = 7.5e6
_FEWEST = 8  # Cells along a side.


def steps_a_second(scene: Scene) -> float:
    """In a second of play."""
    return scene.simulation.step_rate * scene.simulation.speed


def coarsened(resolution: ArrayLike, cells: float) -> list[int]:
    """With about this many cells at most, in the same proportions. A flat one stays flat."""
    counts = np.asarray(resolution)
    shrink = min(cells / math.prod(counts.tolist()), 1) ** (1 / np.count_nonzero(counts > 1))
    fewer: list[int] = (counts * shrink).astype(int).clip(counts.clip(max=_FEWEST)).tolist()
    return fewer
