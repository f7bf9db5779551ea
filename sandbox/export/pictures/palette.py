"""One palette for a whole clip, and a fixed dither pattern, so that nothing flickers.

Pillow's own matching drops each channel's low bits, which bands a night sky.
"""

from collections.abc import Iterable
from typing import Self

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.maths import colors

_SAMPLES, _ROUNDS = 60_000, 12
_WEIGHTS = np.array([1.0, 1.3, 0.8], np.float32)  # Perceptual weight of each channel.
_OVERSHOOT = 3.0  # The second dither colour is sought this many errors past the wanted one.


class Palette:
    def __init__(self, swatches: Array) -> None:
        from scipy.spatial import KDTree

        self.colors = swatches  # (k, 3) bytes
        self._tree = KDTree(swatches * _WEIGHTS)
        # For each colour seen: two palette indices, the second's weight of 255, and a valid flag.
        self._mixes = np.zeros((2**24, 4), np.uint8)

    @classmethod
    def of(cls, frames: Iterable[Array], size: int) -> Self:
        """Choose colours by k-means. Rare colours are weighted up, so that sparks keep theirs."""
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
        centres = _seed_centres(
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
        """A palette index for each pixel, (height, width): one of the two around its colour."""
        packed = _packed(frame)
        self._cache_mixes(np.unique(packed[self._mixes[packed, 3] == 0]))
        mixes = self._mixes[packed]
        return np.where(mixes[..., 2] > 255 * noise, mixes[..., 1], mixes[..., 0])

    def _cache_mixes(self, packed: Array) -> None:
        wanted, entries = colors.unpacked(packed) * _WEIGHTS, self._tree.data
        first = self._tree.query(wanted)[1]
        error = wanted - entries[first]
        second = self._tree.query(wanted + _OVERSHOOT * error)[1]
        span = entries[second] - entries[first]
        fraction = ((error * span).sum(axis=1) / np.maximum((span * span).sum(axis=1), 1e-9)).clip(
            0, 1
        )
        self._mixes[packed] = np.column_stack([first, second, 255 * fraction, np.ones(len(packed))])


def thresholds(size: tuple[int, int]) -> Array:
    """(height, width) from 0 to 1, spread so evenly that no pattern shows: the R2 sequence."""
    x, y = np.arange(size[0]), np.arange(size[1])[:, None]
    noise: Array = ((0.7548777 * x + 0.5698403 * y) % 1).astype(np.float32)
    return noise


def _packed(frame: Array) -> Array:
    packed: Array = frame[..., :3].astype(np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)
    return packed


def _seed_centres(points: Array, first: Array, count: int) -> Array:
    """k-means++ seeding: a point is likelier to be chosen the further it is from the centres."""
    random, centres, gaps = np.random.default_rng(0), [first], np.full(len(points), np.inf)
    while len(centres) < count:
        gaps = np.minimum(gaps, ((points - centres[-1]) ** 2).sum(axis=1))
        at = np.searchsorted(gaps.cumsum(), random.random() * gaps.sum())
        centres.append(points[min(at, len(points) - 1)])
    return np.array(centres)
