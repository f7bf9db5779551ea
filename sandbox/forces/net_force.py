"""The sum of the forces on one emitter or body."""

from collections.abc import Mapping

import numpy as np

from sandbox.compute.arrays import Array, Table
from sandbox.compute.scheduler import scratch
from sandbox.errors import SandboxError
from sandbox.forces.electric import Electric
from sandbox.forces.force import RATE, Force, Matter, Mutual, Sample
from sandbox.forces.magnetic import Magnetic, add_deflections


class NetForce:
    """Uniform forces are summed once, here. Only the others are evaluated for each particle."""

    def __init__(
        self,
        felt: Mapping[str, Force],
        matter: Matter,
        tool_forces: tuple[Force, ...],
        failures: list[SandboxError],
    ) -> None:
        """A force that raises is left out, and its error is added to `failures`."""
        self.matter, self._failures = matter, failures
        self._felt, self._tool_forces = felt, tool_forces  # A cache knows it by their ids.
        mutual = {name: force for name, force in felt.items() if isinstance(force, Mutual)}
        # The name of the grains or the fluid that takes its step.
        self.medium = next((name for name, force in mutual.items() if force.is_medium), None)
        self.is_liquid = self.medium is not None and mutual[self.medium].is_liquid
        self.has_mutual_field = not all(force.is_medium for force in mutual.values())
        own = [force for name, force in felt.items() if name not in mutual]
        if not np.any(matter.charge):
            own = [force for force in own if not isinstance(force, Electric | Magnetic)]
        self.magnetic = [force for force in own if isinstance(force, Magnetic)]
        self.forces = [*own, *tool_forces]
        self.varying = [*(force for force in own if not _is_uniform(force)), *tool_forces]
        self.reads_id = any(force.reads_id for force in self.varying)
        self.uniform = np.zeros((4, np.size(matter.mass)))
        nowhere = np.zeros_like(self.uniform[:3])
        for force in filter(_is_uniform, own):
            force.add_to(
                self.uniform, Sample(0.0, (0.0, 0.0), nowhere, nowhere, nowhere[0], matter)
            )

    def complete(self, field: Table, sample: Sample) -> Table:
        """Add the forces that vary to `field`, (4, n), which holds `uniform` so far.

        The magnetic force is left to `deflect`.
        """
        for force in self.varying:
            try:
                if not isinstance(force, Magnetic):
                    _add(force, field, sample)
            except SandboxError as error:
                self._failures[:] = [error]
        return field

    def deflect(self, field: Table, sample: Sample, span: float | Array) -> Array | None:
        """Add the magnetic force to `field`, which has all others and holds for `span` seconds.

        Returns that acceleration, (3, n), if there is any.
        """
        if not self.magnetic:
            return None
        part, spans = np.zeros_like(field), np.full(field.shape[1], span, field.dtype)
        for force in self.magnetic:
            _add(force, part, sample)
        add_deflections(field, np.ascontiguousarray(sample.velocity), part, spans)
        return part[:RATE]

    def potential(self, sample: Sample) -> float:
        """In J, of all the particles. A force that is confined to a region has none."""
        each = (force.potential(sample) for force in self.forces if force.region is None)
        return float(sum(np.sum(part * sample.matter.mass) for part in each if part is not None))

    def wind(self, sample: Sample) -> Table | None:
        """The sum of all winds in m/s, (3, n), or None in a vacuum."""
        winds = [(f.region, wind) for f in self.forces if (wind := f.wind_at(sample)) is not None]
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
