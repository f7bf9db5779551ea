"""Flat panels in balance: change the edges' q, so that the form that they find has flat faces.

Each change minimises, in panels and to first order,

    |change of log q|² + |move|² + fairness × |Laplacian of the move|² + weight × |excess warp|²

among the moves that keep the net in balance. No force but the edges' own holds a panel flat.
"""

import math
from typing import NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.formfinding.relaxation.balance import Balance
from sandbox.formfinding.relaxation.blocks import on_axes
from sandbox.formfinding.shape import factorised
from sandbox.formfinding.warp import twist, twist_gradient

_TARGET = 0.9  # Of the tolerance, as a penalty only approaches its target.
_NEAR = 0.8  # Of the tolerance. Quads past it are held, or each change would push some out.
_FLAT = 1e-9
_GROWTH, _MOST_WEIGHT = 2.0, 1e12
_MOST_GAIN = 0.3  # Of log q, in one change.
_BOUND = math.log(20)  # Of log q, in all. Further, and panels are made flat by crushing them.
_PATIENCE = 8  # Changes that may pass with no gain.
_MOST_CHANGES = 60


class Flatness(NamedTuple):
    weight: float = 100.0
    least: float = math.inf  # The smallest excess warp so far.
    idle: int = 0  # Changes since that.
    changes: int = 0
    before: Array | None = None  # The nodes, ahead of the first change.


def flatter(balance: Balance, gains: Array, flatness: Flatness) -> tuple[Array, Flatness] | None:
    """Better `gains`, (m,). None once the faces are flat, or will get no flatter."""
    problem = balance.problem
    if (tolerance := problem.design.flat) is None:
        return None
    warp = twist(balance.nodes, problem.panels.quads)
    if abs(warp).max(initial=0) <= max(tolerance, _FLAT):
        return None
    excess = warp - warp.clip(-_TARGET * tolerance, _TARGET * tolerance)
    weight, least, idle, changes, before = flatness
    if idle >= _PATIENCE or changes >= _MOST_CHANGES:
        return None
    size, near = float(np.linalg.norm(excess)), abs(warp) > _NEAR * tolerance
    ease = np.sqrt((1 - (gains / _BOUND) ** 2).clip(0)) * ~problem.has_goal
    try:
        change = _change(balance, ease, problem.panels.quads[near], excess[near], weight)
    except RuntimeError:  # Singular, as some quad has collapsed.
        return None
    fraction = _MOST_GAIN / max(abs(change).max(), _MOST_GAIN)
    weight = min(weight * _GROWTH, _MOST_WEIGHT) if fraction == 1 else weight / _GROWTH**0.5
    least, idle = (size, 0) if size < 0.98 * least else (least, idle + 1)
    gains = (gains + fraction * change).clip(-_BOUND, _BOUND)
    before = balance.nodes if before is None else before
    return gains, Flatness(weight, least, idle, changes + 1, before)


def _change(balance: Balance, ease: Array, quads: Array, excess: Array, weight: float) -> Array:
    """Of each log q. `ease`, (m,), is how readily that changes, from 0 to 1."""
    from scipy.sparse import block_array, csr_array, eye_array

    problem, panel = balance.problem, float(balance.lengths.mean())
    one, laplacian = eye_array(3 * problem.count), problem.along.T @ problem.along
    slopes = twist_gradient((balance.nodes - balance.nodes[0]) / panel, quads)
    cost = one + on_axes(laplacian @ laplacian) * (problem.design.fairness / 4)
    cost += slopes.T @ slopes * weight

    pulls = balance.directions * (balance.forces * ease)[:, None]
    at_ends = np.einsum("meij,mj,e->mei", balance.real[problem.edges], pulls, [1, -1])
    rows = 3 * problem.edges[..., None] + np.arange(3)
    starts = np.arange(0, rows.size + 1, 6)
    by_edge = csr_array((at_ends.ravel(), rows.ravel(), starts), (len(pulls), one.shape[0]))
    by_edge /= balance.usual * panel
    tangent = balance.tangent(balance.forces, 1e-6) / balance.usual

    # The last term makes it quasi-definite, so that any order of pivots will do.
    system = block_array([[cost, tangent.T], [tangent, -by_edge.T @ by_edge - 1e-8 * one]])
    wanted = np.r_[slopes.T @ excess * -weight, np.zeros(one.shape[0])]
    change: Array = ease * (by_edge @ factorised(system).solve(wanted)[one.shape[0] :])
    return change
