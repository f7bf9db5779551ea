"""The input of every picture format's writer."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from sandbox.compute.arrays import Array


class Clip(NamedTuple):
    """A sequence of frames, rendered lazily."""

    frames: Iterator[Array]  # Each (height, width, 4) bytes of sRGB with straight alpha.
    length: int  # frames
    fps: float
    size: tuple[int, int]
    transparent: bool
    # Once all frames are drawn: blocks of stereo float32, (n, 2), or None if it is silent.
    sound: Callable[[], Iterator[Array] | None] = lambda: None

    def durations(self, ticks: int) -> list[int]:
        """Each frame's duration in 1/`ticks` seconds, rounded so that the sum does not drift."""
        ends = np.rint(np.arange(self.length + 1) * ticks / self.fps).astype(int)
        whole: list[int] = np.diff(ends).tolist()
        return whole
