from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sandbox.compute.arrays import Array


class Clip(NamedTuple):
    """Frames that are drawn as they are asked for."""

    frames: Iterator[Array]  # Each (height, width, 4) bytes of sRGB with straight alpha.
    length: int  # frames
    fps: float
    size: tuple[int, int]
    transparent: bool

    def durations(self, ticks: int) -> list[int]:
        """Each frame's, in whole parts of a second, rounded so that their sum does not drift."""
        ends = np.rint(np.arange(self.length + 1) * ticks / self.fps).astype(int)
        whole: list[int] = np.diff(ends).tolist()
        return whole
