"""Curl noise: the curl of a random vector potential, built from plane waves.

The curl of a plane wave points across its direction of travel, so each term, and the sum, is
exactly free of divergence. Unlike noise on a lattice it has no preferred axes and needs no table
look-ups, so it vectorises fully.
"""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from sandbox.compute.arrays import Array, Row, Row64, Table, Table64
from sandbox.compute.jit import Kernel, inline, kernel
from sandbox.compute.packing import unpacked
from sandbox.compute.scheduler import TILE
from sandbox.compute.vectorize import use_widest_vectors
from sandbox.forces.force import PULL, Interval
from sandbox.forces.particle import FieldValue, Ids, Particle
from sandbox.forces.per_particle import PerParticleForce
from sandbox.forces.waves import ARC_PEAK, MEAN_SQUARE, parabolic_arcs
from sandbox.maths.vec import ZERO, Vec, cast, load, store
from sandbox.schema.declarations import NOT_NEGATIVE, SHARE, declare, param
from sandbox.schema.values import Integer, Number, Vector

WAVES_PER_OCTAVE = 8
# Rows of the table of waves: wave vector (turns/m), amplitude (m/s²), phase (turns), frequency (Hz)
NUMBER, AMPLITUDE, PHASE, FREQUENCY = 0, 3, 6, 7


class TurbulenceParams(NamedTuple):
    waves: Table64  # (8, waves)


class _Wave(NamedTuple):
    number: Vec
    amplitude: Vec  # Over `ARC_PEAK`.
    phase: float


@inline
def turbulence(params: TurbulenceParams, particle: Particle, real: Any) -> FieldValue:
    total = cast(ZERO, real)
    for w in range(params.waves.shape[1]):
        total += _evaluate(_load_wave(params.waves, w, real), particle.position, real)
    return FieldValue(total, 0.0)


@inline
def _load_wave(waves: Table64, w: int, real: Any) -> _Wave:
    amplitude = cast(load(waves, AMPLITUDE, w), real) * (1 / ARC_PEAK)
    return _Wave(cast(load(waves, NUMBER, w), real), amplitude, real(waves[PHASE, w]))


@inline
def _evaluate(wave: _Wave, p: Vec, real: Any) -> Vec:
    turns = wave.phase + wave.number.x * p.x + wave.number.y * p.y + wave.number.z * p.z
    return wave.amplitude * parabolic_arcs(turns, real)


@kernel
def add_turbulence_chunked(
    field: Table,
    position: Table,
    velocity: Table,
    age: Row,
    mass: Row,
    radius: float,
    charge: Row,
    ids: Ids,
    packed_params: Row64,
) -> None:
    """The fast path of `turbulence`. Particles are the inner loop, which is what vectorises."""
    use_widest_vectors()
    real, count = field.dtype.type, len(age)
    waves = unpacked(packed_params, TurbulenceParams).waves
    for first in range(0, count, TILE):  # It stays in cache while all the waves are added.
        for w in range(0, waves.shape[1], 4):  # Four at a time, to save traffic to `field`.
            a = _load_wave(waves, w, real)
            b = _load_wave(waves, w + 1, real)
            c = _load_wave(waves, w + 2, real)
            d = _load_wave(waves, w + 3, real)
            for k in range(min(TILE, count - first)):
                p, total = load(position, 0, first + k), load(field, PULL, first + k)
                total += _evaluate(a, p, real)
                total += _evaluate(b, p, real)
                total += _evaluate(c, p, real)
                total += _evaluate(d, p, real)
                store(field, PULL, first + k, total)


@declare
class Turbulence(PerParticleForce):
    """Eddies that stir particles without bunching them."""

    type = "turbulence"
    function = staticmethod(turbulence)
    kernels = (add_turbulence_chunked,)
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

    def parameters(self, time: float, during: Interval) -> TurbulenceParams:
        return TurbulenceParams(self.waves_at(time))

    @property
    def kernel(self) -> Kernel[..., None]:
        return add_turbulence_chunked

    def waves_at(self, time: float) -> Array:
        """The table of waves, (8, waves), with their phases at `time`."""
        waves = self._waves.copy()
        waves[PHASE] = (waves[PHASE] + waves[FREQUENCY] * time) % 1
        return waves

    @cached_property
    def _waves(self) -> Array:
        octave = np.repeat(np.arange(self.octaves), WAVES_PER_OCTAVE)
        heading, across = np.concatenate([self._directions(k) for k in range(self.octaves)], axis=2)
        jitter, phase, speed = np.random.default_rng(self.seed).random((len(octave), 3)).T
        number = heading * 2 ** (octave + jitter) / self.scale
        weight = self.roughness**octave
        amplitude = across * weight * self.strength / np.sqrt((weight**2).sum() * MEAN_SQUARE)
        # Small eddies turn over sooner, by Kolmogorov's two-thirds law.
        frequency = self.evolution * 2 ** (octave * 2 / 3) * (0.5 + speed)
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
