"""One palette for a whole clip, and a dither that stands still, so that nothing shimmers.

Pillow's own matching drops each channel's low bits, which bands a night sky.
"""

from collections.abc import Iterable
from typing import Self

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.maths import colors

_SAMPLES, _ROUNDS = 60_000, 12
_WEIGHTS = np.array([1.0, 1.3, 0.8], np.float32)  # How well the eye tells each channel apart.
_BEYOND = 3.0  # How far past a colour, in its errors, the other of its pair is looked for.


class Palette:
    def __init__(self, swatches: Array) -> None:
        from scipy.spatial import KDTree

        self.colors = swatches  # (k, 3) bytes
        self._tree = KDTree(swatches * _WEIGHTS)
        # For each colour met so far: two entries, the second's share of 255, and a 1.
        self._mixes = np.zeros((2**24, 4), np.uint8)

    @classmethod
    def of(cls, frames: Iterable[Array], size: int) -> Self:
        """By k-means. A rare colour counts for more than its pixels, so sparks keep theirs."""
        from scipy.cluster.vq import vq

        counts = np.zeros(2**24, np.float32)
        for frame in frames:
            found, pixels = np.unique(_packed(frame)[frame[..., 3] > 0], return_counts=True)
            counts[found] += pixels
        used = np.flatnonzero(counts)
        if len(used) <= size:
            return cls(colors.unpacked(used if len(used) else np.zeros(1)).astype(np.uint8))
        random, weight = np.random.default_rng(0), counts[used].astype(float) ** 0.7
        points = colors.unpacked(random.choice(used, _SAMPLES, p=weight / weight.sum())) * _WEIGHTS
        centres = _spread_out(
            points, colors.unpacked(np.array([counts.argmax()]))[0] * _WEIGHTS, size
        )
        for _ in range(_ROUNDS):
            nearest = vq(points, centres)[0]
            members = np.bincount(nearest, minlength=size)[:, None]
            sums = np.stack([np.bincount(nearest, axis, size) for axis in points.T], axis=1)
            # The commonest colour stays exact: it is a plain background, if there is one.
            centres[1:] = np.where(members, sums / np.maximum(members, 1), centres)[1:]
        return cls(np.rint(centres / _WEIGHTS).clip(0, 255).astype(np.uint8))

    def dithered(self, frame: Array, noise: Array) -> Array:
        """An entry for each pixel, (height, width): one of the two that its colour lies between."""
        packed = _packed(frame)
        self._learn(np.unique(packed[self._mixes[packed, 3] == 0]))
        mixes = self._mixes[packed]
        return np.where(mixes[..., 2] > 255 * noise, mixes[..., 1], mixes[..., 0])

    def _learn(self, packed: Array) -> None:
        wanted, entries = colors.unpacked(packed) * _WEIGHTS, self._tree.data
        first = self._tree.query(wanted)[1]
        error = wanted - entries[first]
        second = self._tree.query(wanted + _BEYOND * error)[1]
        way = entries[second] - entries[first]
        share = ((error * way).sum(axis=1) / np.maximum((way * way).sum(axis=1), 1e-9)).clip(0, 1)
        self._mixes[packed] = np.column_stack([first, second, 255 * share, np.ones(len(packed))])


def thresholds(size: tuple[int, int]) -> Array:
    """(height, width) from 0 to 1, spread so evenly that no pattern shows: the R2 sequence."""
    x, y = np.arange(size[0]), np.arange(size[1])[:, None]
    noise: Array = ((0.7548777 * x + 0.5698403 * y) % 1).astype(np.float32)
    return noise


def _packed(frame: Array) -> Array:
    packed: Array = frame[..., :3].astype(np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)
    return packed


def _spread_out(points: Array, first: Array, count: int) -> Array:
    """The seeding of k-means++: each centre is likelier the further it is from those so far."""
    random, centres, gaps = np.random.default_rng(0), [first], np.full(len(points), np.inf)
    while len(centres) < count:
        gaps = np.minimum(gaps, ((points - centres[-1]) ** 2).sum(axis=1))
        at = np.searchsorted(gaps.cumsum(), random.random() * gaps.sum())
        centres.append(points[min(at, len(points) - 1)])
    return np.array(centres)
