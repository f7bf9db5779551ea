"""Curl noise: the curl of a random vector potential, built from plane waves.

The curl of a plane wave points across its direction of travel, so each term, and the sum, is
exactly free of divergence. Unlike noise on a lattice it has no preferred axes and needs no table
look-ups, so it runs at the full width of the processor.
"""

from functools import cached_property

import numpy as np

from sandbox.core.arrays import Array, Table
from sandbox.core.blocks import TILE
from sandbox.core.declarations import NOT_NEGATIVE, SHARE, declare, param
from sandbox.core.jit import kernel
from sandbox.core.values import Integer, Number, Vector
from sandbox.core.vec import dot, load
from sandbox.forces.force import Force, Sample, add_pull
from sandbox.forces.waves import wave

WAVES_PER_OCTAVE = 8
NUMBER, AMPLITUDE, PHASE, FREQUENCY = 0, 3, 6, 7


@kernel
def stir(field: Table, position: Table, waves: Table) -> None:
    real = field.dtype.type
    count = field.shape[1]
    for first in range(0, count, TILE):
        for w in range(0, waves.shape[1], 2):  # Two at a time halves the traffic to `field`.
            number, amplitude = load(waves, NUMBER, w), load(waves, AMPLITUDE, w)
            number2, amplitude2 = load(waves, NUMBER, w + 1), load(waves, AMPLITUDE, w + 1)
            phase, phase2 = waves[PHASE, w], waves[PHASE, w + 1]
            for i in range(first, min(first + TILE, count)):
                p = load(position, 0, i)
                one = amplitude * wave(dot(number, p) + phase, real)
                add_pull(field, i, one + amplitude2 * wave(dot(number2, p) + phase2, real))


@declare
class Turbulence(Force):
    """Eddies that stir particles without bunching them."""

    type = "turbulence"
    kernels = (stir,)
    strength: Number = param(
        5.0, "Root mean square", unit="m/s²", limits=NOT_NEGATIVE, slider=(0, 50)
    )
    scale: Number = param(
        3.0, "The largest wavelength", unit="m", limits=(1e-6, 1e9), slider=(0.2, 30)
    )
    octaves: Integer = param(3, "Layers, each of half the scale", limits=(1, 8), slider=(1, 6))
    roughness: Number = param(0.6, "Each octave's strength against the last", limits=SHARE)
    evolution: Number = param(
        0.2, "How fast it changes", unit="1/s", limits=NOT_NEGATIVE, slider=(0, 3)
    )
    drift: Vector = param(
        (0.0, 0.0, 0.0), "The eddies' own velocity", unit="m/s", slider=(-10, 10), advanced=True
    )
    seed: Integer = param(0, "Picks another pattern", limits=NOT_NEGATIVE, advanced=True)

    def add_to(self, field: Table, sample: Sample) -> None:
        stir(field, sample.position, self.waves_at(sample.time).astype(field.dtype))

    def waves_at(self, time: float) -> Array:
        """One column for each wave: wave number (turns/m), amplitude (m/s²) and phase (turns)."""
        waves = self._waves.copy()
        waves[PHASE] = (waves[PHASE] + waves[FREQUENCY] * time) % 1
        return waves

    @cached_property
    def _waves(self) -> Array:
        octave = np.repeat(np.arange(self.octaves), WAVES_PER_OCTAVE)
        heading, across = np.concatenate([self._directions(k) for k in range(self.octaves)], axis=2)
        jitter, phase, pace = np.random.default_rng(self.seed).random((len(octave), 3)).T
        number = heading * 2 ** (octave + jitter) / self.scale
        weight = self.roughness**octave
        amplitude = across * weight * self.strength / np.sqrt((weight**2).sum() / 2)
        # Small eddies turn over sooner, by Kolmogorov's two-thirds law.
        frequency = self.evolution * 2 ** (octave * 2 / 3) * (0.5 + pace)
        return np.vstack([number, amplitude, phase, frequency - np.array(self.drift) @ number])

    def _directions(self, octave: int) -> Array:
        """Unit headings spread over the sphere, and a unit vector across each: (2, 3, waves)."""
        random = np.random.default_rng([self.seed, octave])
        k = np.arange(WAVES_PER_OCTAVE)
        y, angle = (k + 0.5) / WAVES_PER_OCTAVE, k * np.pi * (3 - np.sqrt(5))
        spiral = [np.sqrt(1 - y * y) * np.cos(angle), y, np.sqrt(1 - y * y) * np.sin(angle)]
        heading = np.linalg.qr(random.normal(size=(3, 3))).Q @ spiral * (-1) ** k
        across = np.cross(heading, random.normal(size=heading.shape), axis=0)
        return np.array([heading, across / np.linalg.norm(across, axis=0)])
