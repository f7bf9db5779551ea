"""The groups that a mutual force acts among."""

from typing import NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.forces.force import Matter
from sandbox.simulation.colliders import ColliderSet


class Member(NamedTuple):
    """One emitter's particles or one body's nodes, at one time."""

    position: Array  # (3, n), m
    velocity: Array  # (3, n), m/s
    matter: Matter
    course: ColliderSet

    def each(self, value: float | Array) -> Array:
        """A part of its matter, for each particle: (n,)."""
        return np.full(self.position.shape[1], value, float)


def joined(members: list[Member]) -> tuple[Array, Array]:
    """All their positions and velocities, each (3, n)."""
    return np.hstack([m.position for m in members]), np.hstack([m.velocity for m in members])


def split(values: Array, members: list[Member]) -> list[Array]:
    """The last axis of `values`, by member."""
    return np.split(values, np.cumsum([m.position.shape[1] for m in members])[:-1], axis=-1)
