"""The forces and torques that colliders take."""

from collections.abc import Callable, Mapping

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.errors import SandboxError
from sandbox.simulation.clock import ColliderId, ObjectId

Rows = Mapping[ColliderId, int]  # Of one set of colliders.


class Impulses:
    """Those of one step. Nothing changes them once it is over, so snapshots share them."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._sums: dict[int, tuple[Rows, Array]] = {}
        self._on_gpu: list[tuple[Rows, str]] = []

    def add(self, rows: Rows, impulses: Array) -> None:
        """(n, 2, 3): N s, and N m s about each one's position."""
        _, total = self._sums.get(id(rows), (rows, 0.0))
        self._sums[id(rows)] = rows, total + impulses

    def note_unmeasured(self, rows: Rows, name: str) -> None:
        """An emitter or a body has met these on the GPU, where nothing is summed."""
        self._on_gpu.append((rows, name))

    def on_each(self, owner: ObjectId, count: int) -> Array:
        """(count, 2, 3), for an object's first pieces."""
        unmeasured = self._on_gpu if owner[0] == "colliders" else ()  # A gas pushes no solid.
        for name in (name for rows, name in unmeasured if owner in rows):
            raise SandboxError(
                f'the load on "{owner[1]}" is not known, as "{name}" meets it on the GPU. '
                'Use the device "cpu", or leave that out of its `targets`.'
            )
        sums = self._sums.values()
        parts = (total[rows[owner] :][:count] for rows, total in sums if owner in rows)
        return sum(parts, np.zeros((count, 2, 3)))


class Load:
    """The mean of what a collider took in the last step, from particles and bodies alike."""

    def __init__(self, name: str, impulses: Callable[[], Impulses | None]) -> None:
        """`impulses` gives None while there is no collider of that name."""
        self._name, self._impulses = name, impulses

    def __repr__(self) -> str:
        return f"<Load on {self._name}>"

    @property
    def force(self) -> Array:
        """(3,), N."""
        return self._mean(0)

    @property
    def torque(self) -> Array:
        """(3,), N m about its position."""
        return self._mean(1)

    def _mean(self, row: int) -> Array:
        if (impulses := self._impulses()) is None:
            raise SandboxError(f'"{self._name}" is no longer in the world')
        mean: Array = impulses.on_each(("colliders", self._name), 1)[0, row] / impulses.seconds
        return mean
