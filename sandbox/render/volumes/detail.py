"""The noise that adds detail to a gas. It depends on the time alone, so pictures repeat."""

import math
from typing import Any

import numpy as np

from sandbox.compute.arrays import Array

SIDE = 64  # texels
_LIFE = 0.36  # s for which a copy of the noise drifts. In longer it would be sheared to streaks.
_SHIFT = np.array([0.8191725, 0.6710436, 0.5497005])  # Its multiples fill a cube evenly.


def tiling_curl_noise() -> Array:
    """(SIDE, SIDE, SIDE, 4) bytes: a swirl with no divergence, and one more number.

    Each has a mean of half the range, and a deviation of an eighth of it.
    """
    along, last = np.fft.fftfreq(SIDE, 1 / SIDE), np.fft.rfftfreq(SIDE, 1 / SIDE)
    wave = np.stack(np.meshgrid(along, along, last, indexing="ij")[::-1], axis=-1)
    frequency = np.maximum(np.linalg.norm(wave, axis=-1, keepdims=True), 1)
    phases = np.exp(2j * np.pi * np.random.default_rng(0).random((*frequency.shape[:3], 4)))
    phases[..., :3] = np.cross(wave / frequency, phases[..., :3])
    # Near Kolmogorov's spectrum, between what the grid has itself and what a texel can hold.
    spectrum = phases * frequency ** (-3 / 2) * ((frequency >= 5) & (frequency <= 18))
    # The last number varies least up and down, as the tongues of a flame do.
    spectrum[..., 3] *= np.exp(-((wave[..., 1] / 5) ** 2))
    noise = np.fft.irfftn(spectrum, (SIDE,) * 3, axes=(0, 1, 2))
    texels: Array = np.rint(255 * (0.5 + noise / (8 * noise.std(axis=(0, 1, 2))))).clip(0, 255)
    return np.ascontiguousarray(texels, np.uint8)


def phases_at(time: float) -> dict[str, Any]:
    """The uniforms of `gas_detail.glsl`. The weights' squares sum to 1, so contrast is steady."""
    phases, weights = [], []
    for copy in range(2):
        cycle, age = divmod(time / _LIFE + copy / 2, 1)
        phases.append((*((2 * cycle + copy) * _SHIFT % 1), (age - 0.5) * _LIFE))
        weights.append(math.sin(math.pi * age))
    return {"phases": phases, "phase_weights": tuple(weights)}
