"""What scripts see of a body."""

import numpy as np

from sandbox.bodies.spring_system import SpringSystem
from sandbox.core.arrays import Array


class Nodes:
    """A body's n nodes and m springs. Arrays are copies."""

    def __init__(self, system: SpringSystem) -> None:
        self._system = system

    def __len__(self) -> int:
        return len(self._system.structure.mass)

    def __repr__(self) -> str:
        return f"<Nodes: {len(self)} nodes, {len(self._system.structure.springs)} springs>"

    @property
    def position(self) -> Array:
        """(n, 3), m."""
        return self._system.state.position.T.copy()

    @property
    def velocity(self) -> Array:
        """(n, 3), m/s."""
        return self._system.state.velocity.T.copy()

    @property
    def mass(self) -> Array:
        """(n,), kg."""
        return self._system.structure.mass.copy()

    @property
    def pinned(self) -> Array:
        """(n,), bool."""
        return self._system.structure.pinned.copy()

    @property
    def springs(self) -> Array:
        """(m, 2), the nodes at each end."""
        return self._system.structure.springs.copy()

    @property
    def tension(self) -> Array:
        """(m,), N: stiffness times stretch. Compression is negative."""
        structure = self._system.structure
        a, b = self.position[structure.springs.T]
        tension: Array = structure.stiffness * (
            np.linalg.norm(b - a, axis=1) - structure.rest_length
        )
        return tension

    @property
    def faces(self) -> Array:
        """(k, 3), the nodes of each triangle."""
        return self._system.structure.faces.copy()
