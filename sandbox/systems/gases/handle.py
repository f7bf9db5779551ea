"""A gas as scripts see it."""

import numpy as np
from numpy.typing import ArrayLike

from sandbox.compute.arrays import Array, frozen
from sandbox.errors import SandboxError
from sandbox.forces.gas_drag import winds_at
from sandbox.simulation.gases import AIR_DENSITY
from sandbox.simulation.handles import Handle
from sandbox.systems.gases.actor import GasActor
from sandbox.systems.gases.layout import FUEL, HEAT, PRESSURE, SMOKE, WAS_SOLID
from sandbox.systems.gases.probing import row_of, velocity_of


class Air(Handle[GasActor]):
    """Arrays are read-only copies, with a value for each cell's centre, from the low corner."""

    def __repr__(self) -> str:
        return f"<Air of {self._actor.name}: {'×'.join(map(str, self._actor.settings.resolution))}>"

    @property
    def device(self) -> str:
        """Where it runs: "cpu" or "gpu"."""
        return self._actor.placement.device

    @property
    def smoke(self) -> Array:
        """(nx, ny, nz)."""
        return frozen(self._row(SMOKE).copy())

    @property
    def temperature(self) -> Array:
        """(nx, ny, nz), K above the air outside."""
        return frozen(self._row(HEAT).copy())

    @property
    def fuel(self) -> Array:
        """(nx, ny, nz)."""
        return frozen(self._row(FUEL).copy())

    @property
    def pressure(self) -> Array:
        """(nx, ny, nz), Pa above the air outside. It is 0 in solids."""
        scale = AIR_DENSITY * self._actor.settings.side * self._actor.shared.clock.rate
        return frozen(self._row(PRESSURE) * (1 - self._row(WAS_SOLID)) * scale)

    @property
    def velocity(self) -> Array:
        """(nx, ny, nz, 3), m/s."""
        return frozen(velocity_of(self._actor.settings, self._actor.cells))

    def velocity_at(self, points: ArrayLike) -> Array:
        """(n, 3) in m/s, at points (n, 3). Outside the box it is the `wind`."""
        try:
            places = np.asarray(points, float)
        except (TypeError, ValueError):
            raise SandboxError("velocity_at: expected points as numbers, (n, 3)") from None
        if places.shape[-1:] != (3,):
            raise SandboxError(f"velocity_at: expected points of shape (n, 3), got {places.shape}")
        if not np.isfinite(places).all():
            raise SandboxError("velocity_at: a point is infinite, or not a number")
        return winds_at(self._actor.wind(), places.reshape(-1, 3).T).T.reshape(places.shape)

    def _row(self, row: int) -> Array:
        return row_of(self._actor.settings, self._actor.cells, row)
