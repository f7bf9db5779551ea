from collections.abc import Mapping
from dataclasses import replace
from typing import Self

from sandbox.forces.force import Force, Sample
from sandbox.forces.per_particle import PerParticleForce
from sandbox.schema.declarations import declare, param
from sandbox.schema.values import Name, Vector


@declare
class Windy(PerParticleForce):
    """A force that drags toward the velocity of the air."""

    is_ambient = True
    wind: Vector = param((0.0, 0.0, 0.0), "The air's velocity", unit="m/s", slider=(-20, 20))
    wind_from: Name | None = param(
        None,
        "A gas, or a force, whose wind to take in place of its own",
        advanced=True,
        refers_to=("gases", "forces"),
    )

    def among(self, forces: Mapping[str, Force]) -> Self:
        source = forces.get(self.wind_from or "")
        return replace(self, wind=source.wind) if isinstance(source, Windy) else self

    def wind_at(self, sample: Sample) -> Vector:
        return self.wind
