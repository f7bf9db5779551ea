"""Flat panels, as near as may be to a surface.

It minimises |move|² / panel size² + weight × Σ (warp beyond the aim)² by Gauss-Newton steps, and
raises the weight until every panel is within the tolerance. Asking only for the tolerance, and not
for no warp at all, is what keeps the moves small.
"""

import math
import numbers
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from sandbox.core.arrays import Array
from sandbox.core.errors import SandboxError
from sandbox.formfinding import arguments
from sandbox.formfinding.shape import factorised, norms
from sandbox.formfinding.warp import Panels, twist, twist_gradient
from sandbox.geometry.drawings.net import Faces

FIRST_WEIGHT, LAST_WEIGHT = 0.1, 1e12
_GROWTH = 1.3  # of the weight, in each round
_AIM = 0.97  # Of the tolerance, as a penalty never quite gets there.
_FLAT = 1e-12  # Warp that is only rounding.
MOST_ROUNDS = 150


@dataclass(frozen=True, eq=False)
class Flattened:
    nodes: Array  # (n, 3)
    warp: Array  # One for each face.
    converged: bool  # Whether all are within the tolerance.


def planarize(
    nodes: ArrayLike, faces: Faces, tolerance: float = 0.005, held: ArrayLike = ()
) -> Flattened:
    """Move `nodes`, (n, 3), but for those that are `held`, until no face warps past `tolerance`."""
    surface = arguments.points("nodes", nodes)
    if not isinstance(tolerance, numbers.Real) or not 0 <= tolerance < math.inf:
        raise SandboxError(f"tolerance: expected a warp from 0 up, got {tolerance!r}")
    try:
        corners, fewest = [c for face in faces for c in face], min(map(len, faces), default=3)
    except TypeError as error:
        raise SandboxError("faces: expected a list of corners for each") from error
    if fewest < 3:
        raise SandboxError(f"faces: each needs three or more corners, but one has {fewest}")
    arguments.node_numbers("faces", corners, len(surface))
    is_free = np.ones(len(surface), bool)
    is_free[arguments.node_numbers("held", held, len(surface))] = False
    panels, offset, weight = Panels(faces), np.zeros_like(surface), FIRST_WEIGHT
    for _ in range(MOST_ROUNDS):
        if is_flat(surface + offset, panels.quads, tolerance):
            break
        offset, weight = flatten_once(surface, offset, weight, panels.quads, is_free, tolerance)
    flat = surface + offset
    return Flattened(flat, panels.warp(flat), is_flat(flat, panels.quads, tolerance))


def is_flat(nodes: Array, quads: Array, tolerance: float) -> bool:
    return bool(abs(twist(nodes, quads)).max(initial=0) <= max(tolerance, _FLAT))


def flatten_once(
    surface: Array, offset: Array, weight: float, quads: Array, is_free: Array, tolerance: float
) -> tuple[Array, float]:
    """A better `offset`, (n, 3), from `surface`, and the weight for the next round."""
    from scipy.sparse import eye_array

    size = max(float(norms(surface[quads[:, 0]] - surface[quads[:, 2]]).mean()), 1e-100)
    base, moved = (surface - surface[0]) / size, offset / size * is_free[:, None]

    def excess(moved: Array) -> Array:
        now = twist(base + moved, quads)
        beyond: Array = now - now.clip(-_AIM * tolerance, _AIM * tolerance)
        return beyond

    def cost(moved: Array) -> float:
        return float((moved**2).sum() + weight * (excess(moved) ** 2).sum())

    beyond, step = excess(moved), -moved
    if len(warped := np.flatnonzero(beyond)):
        # Solved for a multiplier on each warped quad, which are far fewer than the coordinates.
        slopes = twist_gradient(base + moved, quads[warped])
        slopes.data *= is_free[slopes.indices // 3]
        system = slopes @ slopes.T + eye_array(len(warped)) / weight
        multipliers = factorised(system).solve(beyond[warped] - slopes @ moved.ravel())
        step -= (slopes.T @ multipliers).reshape(-1, 3)
    before, shares = cost(moved), (0.5**halvings for halvings in range(16))
    moved += next((share for share in shares if cost(moved + share * step) < before), 0) * step
    is_done = is_flat(base + moved, quads, tolerance)
    return moved * size, weight if is_done else min(weight * _GROWTH, LAST_WEIGHT)
