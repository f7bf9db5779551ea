"""What a shape does: it gives each new particle an offset from the centre, and a normal."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import NamedTuple, Protocol

import numpy as np

from sandbox.colliders.collider import Collider
from sandbox.compute.arrays import Array, Table32
from sandbox.compute.jit import inline
from sandbox.compute.particles import POSITION, VELOCITY
from sandbox.geometry import outlines
from sandbox.maths import rotations
from sandbox.maths.random import rng_for
from sandbox.maths.vec import Vec, store
from sandbox.schema.declarations import Kind, declare, param
from sandbox.schema.values import Vector

SURFACE_HELP = "Only on the surface, not through the volume"


class Litter(NamedTuple):
    """Consecutive new particles in a pool."""

    first: int  # The column of the first.
    size: int
    first_id: int
    key: int
    # When the first is born, in the world's time and the emitter's own, and the time to the next.
    time: float
    clock: float
    spacing: float


class Sampler(Protocol):
    @abstractmethod
    def place(self, pool: Table32, litter: Litter) -> None:
        """`settle` each of the litter."""

    @abstractmethod
    def reach(self, clock: float) -> float:
        """The radius in metres of a sphere around the shape, at the emitter's own time."""


@declare
class Shape(Kind, ABC):
    rotation: Vector = param((0.0, 0.0, 0.0), rotations.HELP, unit="°", slider=(-180, 180))

    def outline(self) -> Array:
        """Segments, (n, 2, 3), before its rotation."""
        return outlines.NONE

    @abstractmethod
    def sampler(self, colliders: Mapping[str, Collider]) -> Sampler: ...


class SimpleShape(Shape, Sampler):
    """A shape with nothing to prepare, which is its own sampler."""

    def sampler(self, colliders: Mapping[str, Collider]) -> Sampler:
        return self


@inline
def rng_of(litter: Litter, k: int) -> np.uint64:
    """Shapes use channels 0 to 7 of these generator."""
    return rng_for(litter.key, litter.first_id + k)


@inline
def settle(pool: Table32, litter: Litter, k: int, offset: Vec, normal: Vec) -> None:
    """Leave the answer in the position and velocity rows, for the launch to finish."""
    store(pool, POSITION, litter.first + k, offset)
    store(pool, VELOCITY, litter.first + k, normal)
