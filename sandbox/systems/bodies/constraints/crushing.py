"""Keeping a lattice from turning inside out, which springs alone would not notice.

A tetrahedron that is squeezed below a share s of its volume V₀ stores k V₀ (s - V / V₀)² / 2.
"""

from functools import partial

import numpy as np

from sandbox.compute.arrays import Array, IndexTable, Row64, Table64
from sandbox.compute.jit import kernel
from sandbox.maths.vec import cross, dot, load
from sandbox.systems.bodies.constraints import Constraint, push
from sandbox.xpbd.node_buffer import INVERSE_MASS, POSITION, NodeBuffer

_LEAST_SHARE = 0.6


def cells_in(buffer: NodeBuffer, cells: Array, built: Array, stiffness: float) -> Constraint:
    """`cells` is (k, 4), and `stiffness` is in Pa."""
    a, b, c = built.T[cells.T[1:]] - built.T[cells[:, 0]]
    return partial(
        uncrush, buffer.nodes, buffer.slot[cells], (a * np.cross(b, c)).sum(axis=1), stiffness
    )


@kernel
def uncrush(nodes: Table64, cells: IndexTable, built: Row64, stiffness: float, h: float) -> float:
    """`built` is six times each signed volume."""
    energy = 0.0
    for k in range(len(cells)):
        apex = load(nodes, POSITION, cells[k, 0])
        a, b = load(nodes, POSITION, cells[k, 1]) - apex, load(nodes, POSITION, cells[k, 2]) - apex
        c, scale = load(nodes, POSITION, cells[k, 3]) - apex, 1.0 / built[k]
        lack = _LEAST_SHARE - dot(a, cross(b, c)) * scale
        if lack <= 0.0:
            continue
        slopes = (
            cross(c - a, b - a) * scale,
            cross(b, c) * scale,
            cross(c, a) * scale,
            cross(a, b) * scale,
        )
        mobility, work = 0.0, stiffness * abs(built[k]) / 6.0
        for corner in range(4):
            mobility += nodes[INVERSE_MASS, cells[k, corner]] * dot(slopes[corner], slopes[corner])
        # Doubling `mobility` closes at most half of the error, as many cells share each node.
        lack /= 1.0 + 2.0 * work * h * h * mobility
        for corner in range(4):
            push(nodes, cells[k, corner], slopes[corner] * (work * lack), h)
        energy += 0.5 * work * lack * lack
    return energy
