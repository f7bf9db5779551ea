"""Planarization: flat panels, as close to a surface as possible.

With moves measured in panels, it minimises

    |move|² + fairness × |Laplacian of the move|² + weight × Σ (warp beyond the target)²

by Gauss-Newton steps, and raises the weight until every panel is within the tolerance. Asking only
for the tolerance, and not for no warp at all, is what keeps the moves small.
"""

import math
import numbers
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sandbox.compute.arrays import Array
from sandbox.errors import SandboxError
from sandbox.formfinding import arguments
from sandbox.formfinding.shape import factorised, incidence, norms
from sandbox.formfinding.warp import Panels, twist, twist_gradient
from sandbox.geometry.drawings.net import Faces, sides_of

FIRST_WEIGHT, LAST_WEIGHT = 0.1, 1e12
_GROWTH = 1.3  # Of the weight, in a round.
_TARGET = 0.97  # Of the tolerance, as a penalty method only approaches its target.
_NEAR = 0.9  # Of the target.
_STALLED = 0.02  # Of a whole step.
_FLAT = 1e-12  # Warp below this is rounding error.


@dataclass(frozen=True, eq=False)
class Flattened:
    nodes: Array  # (n, 3)
    warp: Array  # One for each face.
    converged: bool  # Whether all are within the tolerance.


def planarize(
    nodes: ArrayLike,
    faces: Faces,
    tolerance: float = 0.005,
    held: ArrayLike = (),
    fairness: float = 0.0,
    *,
    progress: Callable[[float], None] | None = None,
) -> Flattened:
    """Move `nodes`, (n, 3), but for those that are `held`, until no face warps past `tolerance`.

    With no `fairness` they move least, and lines may zigzag. About 5 keeps lines smooth. A found
    shape is then out of balance, and `shape.moved_to(flat.nodes)` says by how much. After each
    round, `progress` gets the fraction of faces that are flat.
    """
    surface = arguments.points("nodes", nodes)
    for name, value in (("tolerance", tolerance), ("fairness", fairness)):
        if not isinstance(value, numbers.Real) or not 0 <= value < math.inf:
            raise SandboxError(f"{name}: expected a number from 0 up, got {value!r}")
    try:
        corners, fewest = [c for face in faces for c in face], min(map(len, faces), default=3)
    except TypeError as error:
        raise SandboxError("faces: expected a list of corners for each") from error
    if fewest < 3:
        raise SandboxError(f"faces: each needs three or more corners, but one has {fewest}")
    arguments.node_numbers("faces", corners, len(surface))
    held = arguments.node_numbers("held", held, len(surface))
    flattener = Flattener(len(surface), faces, tolerance, held, fairness)
    offset, weight = np.zeros_like(surface), FIRST_WEIGHT
    while weight < LAST_WEIGHT and not flattener.is_flat(surface + offset):
        offset, weight = flattener.improved(surface, offset, weight)
        if progress:
            progress(float((flattener.panels.warp(surface + offset) <= tolerance).mean()))
    flat = surface + offset
    return Flattened(flat, flattener.panels.warp(flat), flattener.is_flat(flat))


class Flattener:
    """Planarization one round at a time, so that the surface may move between rounds."""

    def __init__(
        self, count: int, faces: Faces, tolerance: float, held: Array, fairness: float
    ) -> None:
        from scipy.sparse import eye_array, kron

        self.panels, self._tolerance = Panels(faces), tolerance
        self._free = np.delete(np.arange(3 * count).reshape(-1, 3), held, axis=0).ravel()
        self._move_cost: Any = None  # A move's quadratic cost, if not the identity.
        if fairness:
            along = incidence(count, np.unique(np.sort(sides_of(faces)), axis=0))
            laplacian = along.T @ along
            of_nodes = eye_array(count) + laplacian @ laplacian * (fairness / 4)
            self._move_cost = kron(of_nodes, eye_array(3), "csr")[self._free][:, self._free]

    def is_flat(self, nodes: Array) -> bool:
        worst = abs(twist(nodes, self.panels.quads)).max(initial=0)
        return bool(worst <= max(self._tolerance, _FLAT))

    def improved(self, surface: Array, offset: Array, weight: float) -> tuple[Array, float]:
        """A better `offset`, (n, 3), from `surface`, and the weight for the next round."""
        quads, target = self.panels.quads, _TARGET * self._tolerance
        size = max(float(norms(surface[quads[:, 0]] - surface[quads[:, 2]]).mean()), 1e-100)
        base, move = (surface - surface[0]) / size, offset.ravel()[self._free] / size

        def spread(move: Array) -> Array:
            whole = np.zeros(surface.size)
            whole[self._free] = move
            return whole.reshape(-1, 3)

        def excess(move: Array) -> Array:
            now = twist(base + spread(move), quads)
            beyond: Array = now - now.clip(-target, target)
            return beyond

        def cost(move: Array) -> float:
            resisted = move if self._move_cost is None else self._move_cost @ move
            return float(move @ resisted + weight * (excess(move) ** 2).sum())

        # Include quads just inside the target, or each step would push some of them out.
        warped = np.flatnonzero(abs(twist(base + spread(move), quads)) > _NEAR * target)
        slopes, beyond = twist_gradient(base + spread(move), quads[warped]), excess(move)[warped]
        slopes = slopes[:, self._free]
        try:
            best_move = self._solver(slopes, weight)
        except RuntimeError:  # Singular, as some quad has collapsed.
            return offset, LAST_WEIGHT
        step = best_move(slopes @ move - beyond) - move
        fraction = _line_search(cost, move, step)
        if fraction < _STALLED:  # The moves cannot shrink further, so minimise only the warp.
            step = best_move(-beyond)
            fraction = _line_search(lambda move: (excess(move) ** 2).sum(), move, step)
        moved = spread(move + fraction * step)
        is_flat = self.is_flat(surface + moved * size)
        return moved * size, weight if is_flat else min(weight * _GROWTH, LAST_WEIGHT)

    def _solver(self, slopes: Any, weight: float) -> Callable[[Array], Array]:
        """A function from wanted changes in warp to the cheapest move, with warp linearised."""
        from scipy.sparse import eye_array

        if self._move_cost is None:  # There are far fewer warped quads than coordinates.
            factors = factorised(slopes @ slopes.T + eye_array(slopes.shape[0]) / weight)
            return lambda wanted: slopes.T @ factors.solve(wanted)
        factors = factorised(slopes.T @ slopes + self._move_cost / weight)
        return lambda wanted: factors.solve(slopes.T @ wanted)


def _line_search(cost: Callable[[Array], float], start: Array, step: Array) -> float:
    before, fractions = cost(start), (0.5**halvings for halvings in range(10))
    return next((fraction for fraction in fractions if cost(start + fraction * step) < before), 0.0)
