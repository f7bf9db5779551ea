from typing import NamedTuple


class Energy(NamedTuple):
    """In joules."""

    kinetic: float
    potential: float  # From springs, goals, gas, gravity and attractors.

    @property
    def total(self) -> float:
        return self.kinetic + self.potential
