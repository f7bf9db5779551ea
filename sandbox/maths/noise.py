"""Smooth two-dimensional noise, for terrain and for textures."""

import numpy as np

from sandbox.compute.arrays import Array


def fractal(x: Array, y: Array, octaves: int, seed: int, roughness: float = 0.5) -> Array:
    """Gradient noise with features one unit wide and finer, mostly within ±1, at each (x, y)."""
    angles = np.random.default_rng(seed).uniform(0, 2 * np.pi, (octaves, 64, 64))
    total = np.zeros(np.broadcast_shapes(x.shape, y.shape))
    for octave in range(octaves):
        # Each octave is offset, or all would be zero at the same lattice points.
        scale, offset = 2.0**octave, 0.37 * octave
        total += roughness**octave * _octave(x * scale + offset, y * scale + offset, angles[octave])
    return total * 1.5


def _octave(x: Array, y: Array, angles: Array) -> Array:
    slope_x, slope_y = np.cos(angles), np.sin(angles)
    column, row = np.floor(x).astype(int), np.floor(y).astype(int)
    u, v = x - column, y - row

    def corner(right: int, down: int) -> Array:
        at = (row + down) % len(angles), (column + right) % len(angles)
        du, dv = u - right, v - down
        ramp: Array = slope_x[at] * du + slope_y[at] * dv
        weighted: Array = ramp * _fade(1 - abs(du)) * _fade(1 - abs(dv))
        return weighted

    total: Array = corner(0, 0) + corner(1, 0) + corner(0, 1) + corner(1, 1)
    return total


def _fade(t: Array) -> Array:
    faded: Array = t * t * t * (t * (t * 6 - 15) + 10)
    return faded
