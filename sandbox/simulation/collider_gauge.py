"""What measures read of a collider."""

from collections.abc import Collection
from typing import Any

import numpy as np

from sandbox.colliders.collider import Collider
from sandbox.compute.arrays import Array
from sandbox.simulation.gauges import Gauge, Part
from sandbox.simulation.loads import Load
from sandbox.simulation.shared import Shared


class ColliderGauge(Gauge[tuple[Shared, str]]):
    """A collider has no actor, so it is known by its name."""

    kinds = (Collider,)

    def __init__(self, subject: tuple[Shared, str], part: Part) -> None:
        super().__init__(subject, part)
        shared, name = subject
        self._load = Load(name, lambda: shared.colliders.impulses)

    @classmethod
    def quantities(cls, settings: Any, part: Part) -> Collection[str]:
        return "force", "torque", "position"

    def force(self) -> Array:
        return self._load.force

    def torque(self) -> Array:
        return self._load.torque

    def position(self) -> Array:
        shared, name = self.subject
        return np.array(shared.colliders.of_scene[name].centre(shared.clock.time))
