"""The sum of the forces on one emitter or body."""

from collections.abc import Iterable

import numpy as np

from sandbox.compute.arrays import Table
from sandbox.compute.scheduler import scratch
from sandbox.errors import SandboxError
from sandbox.forces.force import Force, Matter, Mutual, Sample


class NetForce:
    """Uniform forces are summed once, here. Only the others are evaluated for each particle."""

    def __init__(self, forces: Iterable[Force], name: str, matter: Matter) -> None:
        # A user's force may fail. The step goes on without it, so the world is left whole.
        self.failure: SandboxError | None = None
        self.uniform = np.zeros((4, np.size(matter.mass)))
        nowhere = np.zeros_like(self.uniform[:3])
        felt = [force for force in forces if force.acts_on(name)]
        self._own = [force for force in felt if not isinstance(force, Mutual)]
        self.has_mutual = len(self._own) < len(felt)
        for force in filter(_is_uniform, self._own):
            force.add_to(
                self.uniform, Sample(0.0, (0.0, 0.0), nowhere, nowhere, nowhere[0], matter)
            )
        self.lend(())

    def lend(self, forces: tuple[Force, ...]) -> None:
        """Add these to its own, in place of any that were lent before."""
        self._forces = [*self._own, *forces]
        self.varying = [force for force in self._own if not _is_uniform(force)] + list(forces)

    def complete(self, field: Table, sample: Sample) -> Table:
        """Add the forces that vary to `field`, (4, n), which holds `uniform` so far."""
        for force in self.varying:
            try:
                _add(force, field, sample)
            except SandboxError as error:
                self.failure = error
        return field

    def potential(self, sample: Sample) -> float:
        """In J, of all the particles. A force that is confined to a region has none."""
        each = (force.potential(sample) for force in self._forces if force.region is None)
        return float(sum(np.sum(part * sample.matter.mass) for part in each if part is not None))

    def wind(self, sample: Sample) -> Table | None:
        """The sum of all winds in m/s, (3, n), or None in a vacuum."""
        winds = [(f.region, wind) for f in self._forces if (wind := f.wind_at(sample)) is not None]
        if not winds:
            return None
        total, part = np.zeros((2, 4, len(sample.age)))
        for region, wind in winds:
            part[:3] = np.reshape(wind, (3, -1))
            if region is None:
                total += part
            else:
                region.confine(total, part, sample.position, sample.time)
        return total[:3]


def _is_uniform(force: Force) -> bool:
    return force.uniform and force.region is None


def _add(force: Force, field: Table, sample: Sample) -> None:
    if force.region is None:
        force.add_to(field, sample)
    else:
        part = scratch("confined field", field.shape, field.dtype)
        part[:] = 0
        force.add_to(part, sample)
        force.region.confine(field, part, sample.position, sample.time)
