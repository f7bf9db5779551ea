"""Nets whose edges have a length of their own, such as chains. Newton's method on their energy."""

import numpy as np
from numpy.typing import ArrayLike

from sandbox.compute.arrays import Array
from sandbox.errors import SandboxError
from sandbox.formfinding import arguments
from sandbox.formfinding.density import force_density
from sandbox.formfinding.shape import Shape, factorised, incidence, norms, shape_of

_MAX_STEPS = 400
_TOLERANCE = 1e-9  # Of the largest force.


def hang(
    nodes: ArrayLike,
    edges: ArrayLike,
    anchors: ArrayLike,
    rest_lengths: ArrayLike,
    stiffness: ArrayLike = 1e4,
    loads: ArrayLike = (0, 0, 0),
) -> Shape:
    """The stable shape, near `nodes`, in which force = stiffness × (length - rest length).

    Each of the last three is one for all, or one each. If there is no such shape within a cap on
    the work, the best so far is returned, and its `residual` tells.
    """
    from scipy.sparse import bsr_array, eye_array, kron

    nodes = arguments.points("nodes", nodes)
    count = len(nodes)
    edges, anchors = arguments.edge_list(edges, count), arguments.anchor_list(anchors, count)
    rest = arguments.one_or_each("rest_lengths", rest_lengths, (len(edges),))
    k = arguments.one_or_each("stiffness", stiffness, (len(edges),))
    loads = arguments.one_or_each("loads", loads, nodes.shape)
    if not rest.any():
        return force_density(nodes, edges, anchors, k, loads)
    if min(rest.min(), k.min()) < 0:
        raise SandboxError("an edge with a rest length needs it, and its stiffness, from 0 up")
    arguments.refuse_loose(arguments.loose_nodes(count, edges[k > 0], anchors))
    free = np.delete(np.arange(count), anchors)
    along = incidence(count, edges)
    of_free = kron(along[:, free], eye_array(3), "csr")
    diagonal = np.arange(len(edges) + 1)

    def change_in_energy(lines: Array, lengths: Array, move: Array) -> float:
        # Computed directly: a difference of two energies would be lost to rounding.
        turn = (of_free @ move).reshape(-1, 3)
        growth = (turn * (2 * lines + turn)).sum(axis=1) / (norms(lines + turn) + lengths)
        return float(k @ (growth * (lengths - rest + growth / 2)) - loads[free].ravel() @ move)

    damping = 1e-3
    for _ in range(_MAX_STEPS):
        lines = along @ nodes
        lengths = norms(lines).clip(1e-100)
        forces, unit = k * (lengths - rest), lines / lengths[:, None]
        imbalance = loads[free].ravel() - of_free.T @ (unit * forces[:, None]).ravel()
        if (
            abs(imbalance).max(initial=0)
            <= _TOLERANCE * abs(forces).max() + 1e-14 * (k * rest).max()
        ):
            break
        # Compression softens an edge sideways. Leaving that out keeps every step downhill.
        sideways = (forces.clip(0) / lengths + damping * k)[:, None, None]
        blocks = k[:, None, None] * unit[:, :, None] * unit[:, None]
        blocks += sideways * (np.eye(3) - unit[:, :, None] * unit[:, None])
        tangent = of_free.T @ bsr_array((blocks, diagonal[:-1], diagonal)) @ of_free
        try:
            move = factorised(tangent).solve(imbalance)
        except RuntimeError:  # Singular to rounding, as stiffnesses are too far apart.
            break
        fractions = (0.5**halvings for halvings in range(30))
        fraction = next((s for s in fractions if change_in_energy(lines, lengths, s * move) < 0), 0)
        if not fraction:
            break
        nodes[free] += fraction * move.reshape(-1, 3)
        damping = max(damping / 3, 1e-12) if fraction == 1 else min(damping * 2, 1.0)
    return shape_of(nodes, edges, anchors, k, rest, loads)
