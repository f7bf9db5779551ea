"""What a force is: a pure function of state and time that adds to a field.

A field is a (4, n) table. Rows 0 to 2 (`PULL`) are an acceleration in m/s², row 3 (`RATE`) is a
linear drag rate in 1/s, and each particle obeys dv/dt = acceleration - rate * v. Keeping drag apart
is what lets the step stay stable however strong it is.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Annotated, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import model_validator

from sandbox.compute.arrays import Array, Row, Table
from sandbox.errors import InvalidValueError
from sandbox.forces.regions import REGIONS
from sandbox.forces.regions.region import Region
from sandbox.geometry import outlines
from sandbox.schema.declarations import Kind, declare, param
from sandbox.schema.objects import Effector

PULL, RATE = 0, 3

Interval = tuple[float, float]  # s: a start and an end


class Matter(NamedTuple):
    """Particles' physical properties: one value for all, or an (n,) array."""

    mass: float | Array  # kg
    radius: float  # m
    charge: float | Array  # C


class Sample(NamedTuple):
    """The particles that a force is evaluated on. Arrays are all float32 or all float64."""

    time: float  # s
    during: Interval  # The step that `time` is in.
    position: Table  # (3, n), m
    velocity: Array  # (3, n), m/s. Seldom read, so it may be a strided view.
    age: Row  # (n,), s
    matter: Matter
    ids: Array | None = None  # (n,) uint32. None counts from 0, as a body's nodes do.

    def all_ids(self) -> Array:
        return np.arange(len(self.age), dtype=np.uint32) if self.ids is None else self.ids


@declare
class Force(Kind, Effector, ABC):
    is_ambient: ClassVar[bool] = False  # It stands for weight, the air itself, or a barrier.
    is_radial: ClassVar[bool] = False  # It pushes toward a point, or away from it.

    region: Annotated[Region, REGIONS] | None = param(
        None, "Where it acts; absent means everywhere", advanced=True
    )

    @property
    def uniform(self) -> bool:
        """Whether it ignores position, velocity, age and time. Then it costs nothing to apply."""
        return False

    @property
    def reads_id(self) -> bool:
        return False

    @property
    def stirs_gases(self) -> bool:
        """Whether it acts on a gas that its `targets` do not name."""
        return not self.is_ambient or self.region is not None

    @abstractmethod
    def add_to(self, field: Table, sample: Sample) -> None:
        """Add this force on the sampled particles to `field`, (4, n)."""

    def outline(self) -> Array:
        """Segments, (n, 2, 3), around its position, with +Y along its axis or normal."""
        return outlines.NONE

    def among(self, forces: Mapping[str, "Force"]) -> Self:
        """This force, with its references to the scene's other forces resolved."""
        return self

    def potential(self, sample: Sample) -> Array | None:
        """Each particle's potential energy in J/kg, (n,), if the force has one."""
        return None

    def wind_at(self, sample: Sample) -> ArrayLike | None:
        """The velocity in m/s, (3,) or (3, n), of the air that this force models, if any."""
        return None


@declare
class Mutual(Force):
    """One that acts between particles. A system applies it, to all of them at once."""

    is_medium: ClassVar[bool] = False  # It takes its particles' whole step, as a fluid does.
    is_liquid: ClassVar[bool] = False

    def add_to(self, field: Table, sample: Sample) -> None:
        """It adds nothing to a field."""

    @model_validator(mode="after")
    def _acts_everywhere(self) -> Self:
        if self.region is not None:
            raise InvalidValueError(
                ("region",), "a force between particles cannot have one: use targets"
            )
        return self
