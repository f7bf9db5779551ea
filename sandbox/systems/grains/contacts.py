"""Kernels for the contacts between grains."""

from sandbox.compute.arrays import IndexTable, Indices, Row64, Table64
from sandbox.compute.jit import kernel
from sandbox.forces.force import PULL, RATE
from sandbox.maths.vec import ZERO, length, load, store
from sandbox.xpbd.node_buffer import POSITION, PREVIOUS
from sandbox.xpbd.spheres import Touch, separate

_INTERLEAVE = 29


@kernel
def solve_contacts(
    nodes: Table64, pairs: IndexTable, radius: Row64, friction: float, restitution: float, h: float
) -> None:
    for k in range(len(pairs)):
        i, j = pairs[k, 0], pairs[k, 1]
        separate(nodes, i, j, Touch(radius[i] + radius[j], friction, restitution), h)


@kernel
def select_close(
    nodes: Table64,
    pairs: IndexTable,
    radius: Row64,
    substeps: float,
    close: IndexTable,
    ends: Indices,
) -> None:
    """Those that may touch in the round, interleaved so that no pair waits for the one before.

    They go after `ends` in three lists, by how many of the two are in the buffer's upper half.
    """
    half = nodes.shape[1] // 2
    for first in range(_INTERLEAVE):
        for k in range(first, len(pairs), _INTERLEAVE):
            i, j = pairs[k, 0], pairs[k, 1]
            apart = load(nodes, POSITION, i) - load(nodes, POSITION, j)
            move = apart - (load(nodes, PREVIOUS, i) - load(nodes, PREVIOUS, j))
            side = int(i >= half) + int(j >= half)
            close[ends[side], 0], close[ends[side], 1] = i, j
            ends[side] += length(apart) < 1.08 * (radius[i] + radius[j]) + length(move) * substeps


@kernel
def stop_creeping(
    before: Table64, position: Table64, velocity: Table64, field: Table64, share: float, span: float
) -> None:
    for i in range(position.shape[1]):
        least = share * span * length(load(field, PULL, i) - load(velocity, 0, i) * field[RATE, i])
        if (
            max(
                length(load(velocity, 0, i)),
                length(load(position, 0, i) - load(before, 0, i)) / span,
            )
            < least
        ):
            store(position, 0, i, load(before, 0, i))
            store(velocity, 0, i, ZERO)
