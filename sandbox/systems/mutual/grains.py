from collections.abc import Callable

import numpy as np

from sandbox.compute.arrays import Array, IndexTable, Indices, Row64, Table64
from sandbox.compute.jit import kernel
from sandbox.compute.scheduler import scratch
from sandbox.forces.force import PULL, RATE
from sandbox.maths.vec import ZERO, length, load, store
from sandbox.schema.declarations import SHARE, declare, param
from sandbox.schema.values import Number
from sandbox.systems.mutual.medium import SHARED_KERNELS, Contacts, Crowding
from sandbox.systems.mutual.members import Member
from sandbox.xpbd.node_buffer import POSITION, PREVIOUS
from sandbox.xpbd.spheres import Touch, separate

_DEALT = 29
_WORTH_A_THREAD = 4000  # pairs


@kernel
def jostle(
    nodes: Table64, pairs: IndexTable, radius: Row64, friction: float, restitution: float, h: float
) -> None:
    for k in range(len(pairs)):
        i, j = pairs[k, 0], pairs[k, 1]
        separate(nodes, i, j, Touch(radius[i] + radius[j], friction, restitution), h)


@kernel
def pick_close(
    nodes: Table64,
    pairs: IndexTable,
    radius: Row64,
    substeps: float,
    close: IndexTable,
    ends: Indices,
) -> None:
    """Those that may touch in the round, dealt out so that no pair need wait for the one before.

    They go after `ends` in three lists, by how many of the two are in the stage's upper half.
    """
    half = nodes.shape[1] // 2
    for first in range(_DEALT):
        for k in range(first, len(pairs), _DEALT):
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


@declare
class Grains(Crowding):
    """Hard spheres that do not roll. Each has its `radius`, or else half its drawn size."""

    type = "grains"
    kernels = (*SHARED_KERNELS, jostle, pick_close, stop_creeping)
    friction: Number = param(0.6, "Between grains", limits=(0, 1000), slider=(0, 2))
    restitution: Number = param(0.1, "Between grains", limits=SHARE)

    def measures(self, member: Member) -> tuple[float, float, float]:
        radius = max(member.matter.radius, 1e-9)
        return radius, 2.8 * radius, 0.5 * radius

    def solver(self, contacts: Contacts) -> Callable[[float], None]:
        nodes, near, radius, _, h, span, _ = contacts
        close, starts = scratch("close", (3 * len(near), 2), np.int64), np.arange(3) * len(near)
        pick_close(nodes, near, radius, span / h, close, ends := starts.copy())
        lower, across, upper = (close[a:b] for a, b in zip(starts, ends, strict=True))

        halves, at_once = (lower, upper), min(len(lower), len(upper)) > _WORTH_A_THREAD

        def press(pairs: Array) -> None:
            jostle(nodes, pairs, radius, self.friction, self.restitution, h)

        def substep(_: float) -> None:
            contacts.for_both_halves(lambda k: press(halves[k]), at_once)
            press(across)

        return substep

    def settle(
        self, before: Array, position: Array, velocity: Array, field: Array, span: float
    ) -> None:
        """One pass leaves a little slip in every contact, by which a pile would slowly melt.

        A grain that gains less speed than friction could have denied it stays where it was.
        """
        stop_creeping(before, position, velocity, field, 0.6 * min(self.friction, 1.0), span)
