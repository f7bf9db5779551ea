"""Flat panels, as near as may be to a surface.

With moves measured in panels, it minimises

    |move|² + fairness × |Laplacian of the move|² + weight × Σ (warp beyond the aim)²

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
_AIM = 0.97  # Of the tolerance, as a penalty never quite gets there.
_NEAR = 0.9  # Of the aim.
_CREEPING = 0.02  # Of a whole step.
_FLAT = 1e-12  # Warp that is only rounding.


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
    round, `progress` gets the share of faces that are flat.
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
    """The problem, to be solved a round at a time while the surface may move."""

    def __init__(
        self, count: int, faces: Faces, tolerance: float, held: Array, fairness: float
    ) -> None:
        from scipy.sparse import eye_array, kron

        self.panels, self._tolerance = Panels(faces), tolerance
        self._free = np.delete(np.arange(3 * count).reshape(-1, 3), held, axis=0).ravel()
        self._reluctance: Any = None  # What a move costs, if that is not just its square.
        if fairness:
            along = incidence(count, np.unique(np.sort(sides_of(faces)), axis=0))
            laplacian = along.T @ along
            of_nodes = eye_array(count) + laplacian @ laplacian * (fairness / 4)
            self._reluctance = kron(of_nodes, eye_array(3), "csr")[self._free][:, self._free]

    def is_flat(self, nodes: Array) -> bool:
        worst = abs(twist(nodes, self.panels.quads)).max(initial=0)
        return bool(worst <= max(self._tolerance, _FLAT))

    def improved(self, surface: Array, offset: Array, weight: float) -> tuple[Array, float]:
        """A better `offset`, (n, 3), from `surface`, and the weight for the next round."""
        quads, aim = self.panels.quads, _AIM * self._tolerance
        size = max(float(norms(surface[quads[:, 0]] - surface[quads[:, 2]]).mean()), 1e-100)
        base, move = (surface - surface[0]) / size, offset.ravel()[self._free] / size

        def spread(move: Array) -> Array:
            whole = np.zeros(surface.size)
            whole[self._free] = move
            return whole.reshape(-1, 3)

        def excess(move: Array) -> Array:
            now = twist(base + spread(move), quads)
            beyond: Array = now - now.clip(-aim, aim)
            return beyond

        def cost(move: Array) -> float:
            resisted = move if self._reluctance is None else self._reluctance @ move
            return float(move @ resisted + weight * (excess(move) ** 2).sum())

        # Those just within the aim count too, or each step would throw some of them out again.
        warped = np.flatnonzero(abs(twist(base + spread(move), quads)) > _NEAR * aim)
        slopes, beyond = twist_gradient(base + spread(move), quads[warped]), excess(move)[warped]
        slopes = slopes[:, self._free]
        try:
            best_move = self._solver(slopes, weight)
        except RuntimeError:  # Singular, as some quad has collapsed.
            return offset, LAST_WEIGHT
        step = best_move(slopes @ move - beyond) - move
        share = _share_that_lowers(cost, move, step)
        if share < _CREEPING:  # It is about as near as it gets, so now only the warp matters.
            step = best_move(-beyond)
            share = _share_that_lowers(lambda move: (excess(move) ** 2).sum(), move, step)
        moved = spread(move + share * step)
        is_flat = self.is_flat(surface + moved * size)
        return moved * size, weight if is_flat else min(weight * _GROWTH, LAST_WEIGHT)

    def _solver(self, slopes: Any, weight: float) -> Callable[[Array], Array]:
        """From wanted changes in warp, to the move of least cost if warp were linear."""
        from scipy.sparse import eye_array

        if self._reluctance is None:  # There are far fewer warped quads than coordinates.
            factors = factorised(slopes @ slopes.T + eye_array(slopes.shape[0]) / weight)
            return lambda wanted: slopes.T @ factors.solve(wanted)
        factors = factorised(slopes.T @ slopes + self._reluctance / weight)
        return lambda wanted: factors.solve(slopes.T @ wanted)


def _share_that_lowers(cost: Callable[[Array], float], start: Array, step: Array) -> float:
    before, shares = cost(start), (0.5**halvings for halvings in range(10))
    return next((share for share in shares if cost(start + share * step) < before), 0.0)
