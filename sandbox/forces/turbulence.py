"""Curl noise: the curl of a random vector potential, built from plane waves.

The curl of a plane wave points across its direction of travel, so each term, and the sum, is
exactly free of divergence. Unlike noise on a lattice it has no preferred axes and needs no table
look-ups, so it runs at the full width of the processor.
"""

from functools import cached_property
from typing import Any

import numpy as np

from sandbox.compute.arrays import Array, Table
from sandbox.compute.jit import inline, kernel
from sandbox.forces.force import PULL, Force, Sample
from sandbox.forces.waves import ARC_PEAK, MEAN_SQUARE, arcs
from sandbox.maths.vec import Vec, load, store
from sandbox.schema.declarations import NOT_NEGATIVE, SHARE, declare, param
from sandbox.schema.values import Integer, Number, Vector

WAVES_PER_OCTAVE = 8
NUMBER, AMPLITUDE, PHASE, FREQUENCY = 0, 3, 6, 7
_RUN = 768  # Particles that stay in the first-level cache while all the waves pass over them.
_Wave = tuple[Vec, Vec, float]


@kernel
def stir(field: Table, position: Table, waves: Table) -> None:
    real = field.dtype.type
    count = field.shape[1]
    for first in range(0, count, _RUN):
        for w in range(0, waves.shape[1], 4):  # Four at a time, to save traffic to `field`.
            a = _read(waves, w)
            b = _read(waves, w + 1)
            c = _read(waves, w + 2)
            d = _read(waves, w + 3)
            for k in range(min(_RUN, count - first)):
                p, pull = load(position, 0, first + k), load(field, PULL, first + k)
                pull = _plus(
                    _plus(_plus(_plus(pull, a, p, real), b, p, real), c, p, real), d, p, real
                )
                store(field, PULL, first + k, pull)


@inline
def _read(waves: Table, w: int) -> _Wave:
    return load(waves, NUMBER, w), load(waves, AMPLITUDE, w) * (1 / ARC_PEAK), waves[PHASE, w]


@inline
def _plus(pull: Vec, one: _Wave, p: Vec, real: Any) -> Vec:
    number, amplitude, phase = one
    return pull + amplitude * arcs(phase + number.x * p.x + number.y * p.y + number.z * p.z, real)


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
        amplitude = across * weight * self.strength / np.sqrt((weight**2).sum() * MEAN_SQUARE)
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
