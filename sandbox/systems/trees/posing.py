"""Where the nodes of trees are, from their roots and the bend of each branch."""

from sandbox.colliders.protocol import Arc, ColliderRows
from sandbox.colliders.resolver import impact_with
from sandbox.compute.arrays import Indices, Row64, Table64
from sandbox.compute.jit import inline, kernel
from sandbox.maths.quaternions import axes_of, to_world, turn_by
from sandbox.maths.vec import UP, ZERO, Vec, load, put, wide

_SEARCH = 1000.0  # m above and below a root, within which its ground is found


@inline
def _progress(now: float, start: float, end: float) -> float:
    return 1.0 if now >= end else max(now - start, 0.0) / (end - start + 1e-30)


@kernel
def pose(
    parent: Indices,
    branch: Indices,
    step: Table64,
    bend_share: Row64,
    reached: Row64,
    roots: Table64,
    bends: Table64,
    grown: float,
    bones: Table64,
) -> None:
    """The first five are a `Skeleton`'s. `bends` is (3, branches), rad, and `grown` from 0 to 1.

    Each node is placed from its parent, so no bend can part them or change a length.
    """
    for i in range(len(parent)):
        bone, before = bones[i], parent[i]
        if before < 0:
            put(bone, wide(roots[branch[i]]) + wide(step[i]))
            put(bone[4:], ZERO)
            bone[7] = 1.0
        else:
            for k in range(4, 8):
                bone[k] = bones[before, k]
            turn_by(bone[4:], load(bends, 0, branch[i]) * bend_share[i])
            way = to_world(axes_of(bone[4:]), wide(step[i]))
            put(bone, wide(bones[before]) + way * _progress(grown, reached[before], reached[i]))
        bone[3] = _progress(grown, reached[i], 1.0)


@kernel
def drop_onto(colliders: ColliderRows, row: int, roots: Table64) -> None:
    """Put roots, (n, 3), on top of a collider. Those that miss it stay."""
    for root in roots:
        fall = Arc(wide(root) + UP * _SEARCH, Vec(0.0, -2.0 * _SEARCH, 0.0), ZERO)
        share = impact_with(colliders[row], fall, 0.0, 0.0, 0.0).share
        if 0.0 < share <= 1.0:
            root[1] += _SEARCH * (1.0 - 2.0 * share)
