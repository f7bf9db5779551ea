"""The shapes that a cloud fills, and how its nodes start to move."""

import math
from abc import ABC, abstractmethod

import numpy as np
from numpy.random import Generator

from sandbox.compute.arrays import Array
from sandbox.maths.constants import GRAVITATION
from sandbox.schema.declarations import NOT_NEGATIVE, POSITIVE, SHARE, Kind, Kinds, declare, param
from sandbox.schema.values import Number, Switch, Vector


class Filling(Kind, ABC):
    @abstractmethod
    def fill(self, count: int, mass: float, random: Generator) -> tuple[Array, Array]:
        """Positions and velocities, each (count, 3), for a total `mass` in kg."""

    def masses(self, count: int, mass: float) -> Array:
        return np.full(count, mass / count)


def _directions(count: int, random: Generator) -> Array:
    normal = random.normal(size=(count, 3))
    units: Array = normal / np.linalg.norm(normal, axis=1, keepdims=True)
    return units


@declare
class FilledSphere(Filling):
    type = "sphere"
    radius: Number = param(1.0, "Of the ball", unit="m", limits=NOT_NEGATIVE, slider=(0, 10))
    surface: Switch = param(False, "Only on the surface")

    def fill(self, count: int, mass: float, random: Generator) -> tuple[Array, Array]:
        depth = 1.0 if self.surface else np.cbrt(random.random((count, 1)))
        return _directions(count, random) * depth * self.radius, np.zeros((count, 3))


@declare
class FilledBox(Filling):
    type = "box"
    size: Vector = param((1.0, 1.0, 1.0), "Its sides", unit="m", limits=POSITIVE, slider=(0.1, 10))
    lattice: Switch = param(False, "Evenly, in layers from the bottom, as a fluid starts")

    def fill(self, count: int, mass: float, random: Generator) -> tuple[Array, Array]:
        shares = random.random((count, 3))
        if self.lattice:
            spacing = math.cbrt(math.prod(self.size) / count)
            across, deep = (min(max(round(side / spacing), 1), count) for side in self.size[::2])
            sides = (math.ceil(count / (across * deep)), across, deep)
            y, x, z = np.unravel_index(np.arange(count), sides)
            # A perfect lattice would balance, column on column.
            shares = (np.stack([x, y, z], axis=1) + 0.49 + 0.02 * shares) / (across, sides[0], deep)
        return (shares - 0.5) * self.size, np.zeros((count, 3))


@declare
class _Orbiting(Filling, ABC):
    radius: Number = param(1.0, "Its scale", unit="m", limits=POSITIVE, slider=(0.1, 20))
    constant: Number = param(
        GRAVITATION,
        "The G that its speeds suit",
        unit="m³/(kg·s²)",
        limits=(0, 1e15),
        slider=(1e-11, 1e3),
        logarithmic=True,
    )


@declare
class Plummer(_Orbiting):
    """A star cluster in equilibrium (Plummer, 1911), without its outermost thousandth."""

    type = "plummer"

    def fill(self, count: int, mass: float, random: Generator) -> tuple[Array, Array]:
        distance = ((0.999 * (1 - random.random((count, 1)))) ** (-2 / 3) - 1) ** -0.5
        escape = np.sqrt(2 * self.constant * mass / self.radius) * (1 + distance**2) ** -0.25
        speed = escape * np.sqrt(
            random.beta(1.5, 4.5, (count, 1))
        )  # Its density is q² (1 - q²)^3.5.
        position, velocity = (
            _directions(count, random) * each for each in (distance * self.radius, speed)
        )
        return position - position.mean(axis=0), velocity - velocity.mean(axis=0)


@declare
class OrbitingDisc(_Orbiting):
    """Circular orbits in XZ, anticlockwise from above, out to `radius`. Node 0 is the centre."""

    type = "disc"
    central_share: Number = param(0.9, "Of the mass, in node 0", limits=(1e-6, 1 - 1e-9))
    hole: Number = param(0.1, "Where it begins, as a share of its radius", limits=(1e-6, 1))
    thickness: Number = param(0.02, "As a share of its radius", limits=SHARE)
    softening: Number = param(
        0.0, "That its speeds suit", unit="m", limits=NOT_NEGATIVE, slider=(0, 2)
    )

    def fill(self, count: int, mass: float, random: Generator) -> tuple[Array, Array]:
        inside, angle = random.random(count), random.uniform(0, math.tau, count)
        distance = self.radius * (self.hole + (1 - self.hole) * inside**1.2)
        enclosed = mass * (self.central_share + (1 - self.central_share) * inside)
        speed = distance * np.sqrt(
            self.constant * enclosed / np.hypot(distance, self.softening) ** 3
        )
        height = random.normal(size=count) * self.thickness * self.radius / 2
        position = np.stack([distance * np.cos(angle), height, -distance * np.sin(angle)], axis=1)
        velocity = speed[:, None] * np.stack([-np.sin(angle), 0 * angle, -np.cos(angle)], axis=1)
        position[0] = velocity[0] = 0
        return position, velocity

    def masses(self, count: int, mass: float) -> Array:
        others = np.full(count - 1, mass * (1 - self.central_share) / max(count - 1, 1))
        return np.concatenate([[mass - others.sum()], others])


FILLINGS = Kinds(FilledSphere, FilledBox, Plummer, OrbitingDisc)
