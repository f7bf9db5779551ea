from collections.abc import Callable

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.compute.scheduler import scratch
from sandbox.schema.declarations import SHARE, declare, param
from sandbox.schema.values import Number
from sandbox.simulation.groups import GroupState
from sandbox.systems.grains.contacts import select_close, solve_contacts, stop_creeping
from sandbox.xpbd.medium import SHARED_KERNELS, Medium, MediumSystem, Neighbourhood, Reach

_WORTH_A_THREAD = 4000  # pairs


@declare
class Grains(Medium):
    """Hard spheres that do not roll. Each has its `radius`, or else half its drawn size."""

    type = "grains"
    kernels = (*SHARED_KERNELS, solve_contacts, select_close, stop_creeping)
    friction: Number = param(0.6, "Between grains", limits=(0, 1000), slider=(0, 2))
    restitution: Number = param(0.1, "Between grains", limits=SHARE)

    def reach(self, group: GroupState) -> Reach:
        radius = max(group.matter.radius, 1e-9)
        return Reach(radius, 2.8 * radius, 0.5 * radius)

    def solver(self, contacts: Neighbourhood) -> Callable[[float], None]:
        nodes, near, radius, _, h, span, _ = contacts
        close, starts = scratch("close", (3 * len(near), 2), np.int64), np.arange(3) * len(near)
        select_close(nodes, near, radius, span / h, close, ends := starts.copy())
        lower, across, upper = (close[a:b] for a, b in zip(starts, ends, strict=True))

        halves, at_once = (lower, upper), min(len(lower), len(upper)) > _WORTH_A_THREAD

        def press(pairs: Array) -> None:
            solve_contacts(nodes, pairs, radius, self.friction, self.restitution, h)

        def substep(_: float) -> None:
            contacts.for_both_halves(lambda k: press(halves[k]), at_once)
            press(across)

        return substep

    def after_round(
        self, before: Array, position: Array, velocity: Array, field: Array, span: float
    ) -> None:
        """One pass leaves a little slip in every contact, by which a pile would slowly melt.

        A grain that gains less speed than friction could have denied it stays where it was.
        """
        stop_creeping(before, position, velocity, field, 0.6 * min(self.friction, 1.0), span)


class GrainSystem(MediumSystem):
    kinds = (Grains,)
