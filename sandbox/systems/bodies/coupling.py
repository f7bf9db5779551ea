"""What bodies know of the forces between particles, which are worked out a layer above."""

from collections.abc import Mapping
from typing import Protocol

from sandbox.compute.arrays import Array


class Coupling(Protocol):
    def links(self, name: str) -> bool:
        """Whether a body is pulled by others, and so should be solved along with them."""

    def pulls(self, places: Mapping[str, Array], time: float) -> dict[str, Array]:
        """Accelerations, (3, n), of those bodies at `places`, (3, n), that feel any."""
