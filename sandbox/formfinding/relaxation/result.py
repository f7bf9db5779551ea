"""A relaxed form, and what became of its goals."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sandbox.compute.arrays import Array
from sandbox.errors import SandboxError
from sandbox.formfinding.relaxation.balance import Balance
from sandbox.formfinding.relaxation.blocks import applied
from sandbox.formfinding.relaxation.flat import Flatness
from sandbox.formfinding.shape import Shape, norms

LENGTH_TOLERANCE = 1e-4  # Of a length that is a goal.


@dataclass(frozen=True, eq=False, kw_only=True)
class Relaxed(Shape):
    guide_forces: Array  # (n, 3): what its guide exerts on each node that slides
    area: float  # Of the film, or 0.
    shear: float  # The largest force along a film at a node, which even tension does not carry.
    miss: float  # The largest error in a length that is a goal, as a share of it.
    warp: Array  # One for each face.
    shift: float  # The furthest that making the faces flat has moved a node.
    unflattened: Array  # (n, 3): the nodes before that
    in_film: Array  # (m,), bool: the edges that are only a film's mesh, and no member
    is_balanced: bool
    converged: bool  # Whether it is in balance, with every goal met.

    def turned_over(self) -> Self:
        return replace(super().turned_over(), guide_forces=-self.guide_forces)

    def moved_to(self, nodes: ArrayLike) -> Shape:
        raise SandboxError("a relaxed shape has forces only where it is: relax it again, with flat")


def result_of(balance: Balance, anchors: Array, flatness: Flatness) -> Relaxed:
    problem, nodes = balance.problem, balance.nodes
    blocked = applied(balance.allowed, balance.pulls) - balance.pulls
    miss, warp = float(abs(balance.misses).max(initial=0)), problem.panels.warp(nodes)
    is_flat = problem.design.flat is None or warp.max(initial=0) <= max(problem.design.flat, 1e-9)
    is_balanced = balance.is_within(1e-6)
    before = nodes if flatness.before is None else flatness.before
    return Relaxed(
        nodes.copy(),
        problem.edges.copy(),
        anchors.copy(),
        balance.lengths,
        np.zeros_like(balance.forces) if balance.is_unstressed else balance.forces,
        blocked[anchors],
        balance.residual,
        guide_forces=blocked * problem.is_sliding[:, None],
        area=float(norms(problem.film.area_vectors(nodes)).sum()) if problem.film else 0.0,
        shear=float(norms(applied(balance.slack, balance.pulls)).max()),
        miss=miss,
        warp=warp,
        shift=float(norms(nodes - before).max()),
        unflattened=before.copy(),
        in_film=(problem.q == 0) & ~problem.has_goal & bool(problem.film),
        is_balanced=is_balanced,
        converged=bool(is_balanced and is_flat and miss <= LENGTH_TOLERANCE),
    )
