"""What a force is: a pure function of state and time that adds to a field.

A field is a (4, n) table. Rows 0 to 2 are a pull in m/s², row 3 is a linear drag rate in 1/s, and
each particle obeys dv/dt = pull - rate * v. Keeping drag apart is what lets the step stay stable
however strong it is.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Annotated, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import model_validator

from sandbox.compute.arrays import Array, Row, Table
from sandbox.compute.jit import inline
from sandbox.errors import InvalidValueError
from sandbox.forces.region import REGIONS, Region
from sandbox.geometry import outlines
from sandbox.maths.vec import Vec, load, store
from sandbox.schema.declarations import Kind, declare, param
from sandbox.schema.objects import Effector

PULL, RATE = 0, 3
FASTEST_RATE = 1e12  # 1/s. Any more is just as instant, and could overflow.


class Matter(NamedTuple):
    """What particles are made of: one value for all, or an (n,) array."""

    mass: float | Array  # kg
    radius: float  # m
    charge: float | Array  # C


class Sample(NamedTuple):
    """The particles that a force is asked about. Arrays are all float32 or all float64."""

    time: float  # s
    during: tuple[float, float]  # s: the start and the end of the step that `time` is in
    position: Table  # (3, n), m
    velocity: Array  # (3, n), m/s. Seldom read, so it may be a strided view.
    age: Row  # (n,), s
    matter: Matter


@declare
class Force(Kind, Effector, ABC):
    region: Annotated[Region, REGIONS] | None = param(
        None, "Where it acts; absent means everywhere", advanced=True
    )

    @property
    def uniform(self) -> bool:
        """Whether it ignores position, velocity, age and time. Then it costs nothing to apply."""
        return False

    @abstractmethod
    def add_to(self, field: Table, sample: Sample) -> None:
        """Add this force on the sampled particles to `field`, (4, n)."""

    def outline(self) -> Array:
        """Segments, (n, 2, 3), around its position, with +Y along its axis or normal."""
        return outlines.NONE

    def among(self, forces: Mapping[str, "Force"]) -> Self:
        """Itself, with whatever it takes from the scene's other forces."""
        return self

    def potential(self, sample: Sample) -> Array | None:
        """Each particle's potential energy in J/kg, (n,), if the force has one."""
        return None

    def wind_at(self, sample: Sample) -> ArrayLike | None:
        """The velocity in m/s, (3,) or (3, n), of the air that this force stands for, if any."""
        return None


@declare
class Mutual(Force):
    """One that acts between particles. A system applies it, to all of them at once."""

    def add_to(self, field: Table, sample: Sample) -> None:
        """It adds nothing to a field."""

    @model_validator(mode="after")
    def _acts_everywhere(self) -> Self:
        if self.region is not None:
            raise InvalidValueError(
                ("region",), "a force between particles cannot have one: use targets"
            )
        return self


def add_drag(field: Table, rate: ArrayLike, flow: ArrayLike) -> None:
    """Add dv/dt = rate * (flow - v), for one rate or (n,), and one flow or (3, n)."""
    limited = np.minimum(rate, FASTEST_RATE).astype(field.dtype)
    field[RATE] += limited
    field[:RATE] += limited * np.asarray(flow, field.dtype).reshape(3, -1)


@inline
def add_pull(field: Table, i: int, pull: Vec) -> None:
    store(field, PULL, i, load(field, PULL, i) + pull)
