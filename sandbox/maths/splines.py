"""Smooth curves through points."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from sandbox.compute.arrays import Array

_SAMPLES = 32  # Of each span, to measure its length.


class Curve(NamedTuple):
    """A function of the share of its length, from 0 to 1."""

    spline: Any  # SciPy's: `spline(share)` is (..., 3), and `spline(share, 1)` its derivative.
    top_pace: float  # The largest norm of that derivative, which is near its length everywhere.


@lru_cache(maxsize=256)
def curve_through(points: tuple[tuple[float, float, float], ...], is_closed: bool) -> Curve:
    """A cubic spline over chord lengths, fitted again over its own length."""
    spline = _over_chords(np.array(points + points[:1] * is_closed), is_closed)
    samples = spline(_between(spline.x, _SAMPLES))
    samples[-1] = points[0 if is_closed else -1]
    spline = _over_chords(samples, is_closed)
    return Curve(spline, float(np.linalg.norm(spline(_between(spline.x, 4), 1), axis=1).max()))


def _between(knots: Array, each: int) -> Array:
    spans = len(knots) - 1
    shares: Array = np.interp(np.arange(spans * each + 1) / each, np.arange(spans + 1), knots)
    return shares


def _over_chords(points: Array, is_closed: bool) -> Any:
    from scipy.interpolate import CubicSpline

    chords = np.linalg.norm(np.diff(points, axis=0), axis=1)
    is_apart = chords > 1e-9 * chords.sum()
    if chords.sum() < 1e-12:
        return CubicSpline([0.0, 1.0], [points[0], points[0]])
    kept, lengths = points[[True, *is_apart]], np.cumsum([0.0, *chords[is_apart]])
    kept[-1] = points[-1]
    return CubicSpline(lengths / lengths[-1], kept, bc_type="periodic" if is_closed else "natural")
