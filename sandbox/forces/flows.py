"""Velocity fields for a fluid to carry particles along."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Annotated, ClassVar

import numpy as np

from sandbox.compute.arrays import Array, Layout, Table
from sandbox.compute.jit import kernel
from sandbox.maths.bounds import FASTEST, clamped_array
from sandbox.maths.vec import ZERO, Vec, load, store, wide
from sandbox.schema.assets import Asset, read_with
from sandbox.schema.declarations import LARGEST, POSITIVE, REQUIRED, Kind, Kinds, declare, param
from sandbox.schema.motion import Placed
from sandbox.schema.values import Number, ValueType, Vector

Samples = Annotated[Array, Layout(np.float32, 4)]


class Flow(Kind, ABC):
    uniform: ClassVar[bool] = False

    @abstractmethod
    def velocity_at(self, position: Table, time: float) -> Array:
        """The velocity in m/s, (3, n) or (3, 1), at positions (3, n)."""


def _column(vector: tuple[float, float, float], like: Array) -> Array:
    return np.array(vector, like.dtype)[:, None]


@declare
class UniformFlow(Flow):
    """The same velocity everywhere."""

    type = "uniform"
    uniform = True
    velocity: Vector = param((0.0, 0.0, 0.0), "Of the fluid", unit="m/s", slider=(-20, 20))

    def velocity_at(self, position: Table, time: float) -> Array:
        return _column(self.velocity, position)


@declare
class ShearFlow(Flow):
    """Couette flow: still at y = 0, and faster in proportion to height."""

    type = "shear"
    gradient: Vector = param((1.0, 0.0, 0.0), "The velocity 1 m up", unit="1/s", slider=(-5, 5))

    def velocity_at(self, position: Table, time: float) -> Array:
        return clamped_array(_column(self.gradient, position) * position[1], FASTEST)


@declare
class SphereFlow(Flow, Placed):
    """Potential flow: a steady stream that parts around a sphere."""

    type = "sphere"
    velocity: Vector = param((1.0, 0.0, 0.0), "Far from the sphere", unit="m/s", slider=(-20, 20))
    radius: Number = param(1.0, "Of the sphere", unit="m", limits=(1e-6, 1e9), slider=(0.1, 10))

    def velocity_at(self, position: Table, time: float) -> Array:
        far = _column(self.velocity, position)
        offset = (position - _column(self.centre(time), position)) / self.radius
        nearness = 1 / np.maximum(np.linalg.norm(offset, axis=0), 1)
        out = offset * nearness
        velocity: Array = far + nearness**3 / 2 * (far - 3 * (far * out).sum(axis=0) * out)
        return velocity


def _read_samples(path: Path) -> Array:
    with path.open("rb") as file:
        try:
            samples = np.lib.format.read_array(file, allow_pickle=False)
        except Exception as error:  # A damaged header can fail anywhere in Python's parser.
            raise ValueError("it is not a whole .npy file of numbers") from error
    if samples.ndim != 4 or samples.shape[3] != 3 or not samples.size:
        raise ValueError(f"expected an array of shape (nx, ny, nz, 3), got {samples.shape}")
    if samples.dtype.kind not in "fiu" or not (abs(samples.astype(float)) <= LARGEST).all():
        raise ValueError(f"expected real, finite speeds of at most {LARGEST:g} m/s")
    return np.array(samples, np.float32, order="C")


FlowFile = Annotated[Asset[Array], read_with(_read_samples), ValueType("file", "a .npy file")]


@kernel
def interpolate(velocity: Table, position: Table, samples: Samples, low: Vec, size: Vec) -> None:
    nx, ny, nz = samples.shape[0] - 1, samples.shape[1] - 1, samples.shape[2] - 1
    for i in range(position.shape[1]):
        p = wide(load(position, 0, i)) - low
        x = min(max(0.0, p.x / size.x), 1.0) * nx
        y = min(max(0.0, p.y / size.y), 1.0) * ny
        z = min(max(0.0, p.z / size.z), 1.0) * nz
        total = ZERO
        for corner in range(8):
            a, b, c = int(x) + (corner & 1), int(y) + (corner >> 1 & 1), int(z) + (corner >> 2)
            weight = (1 - abs(x - a)) * (1 - abs(y - b)) * (1 - abs(z - c))
            total += wide(samples[min(a, nx), min(b, ny), min(c, nz)]) * weight
        store(velocity, 0, i, total)


@declare
class GridFlow(Flow, Placed):
    """Velocities sampled on a grid that spans a box. Beyond it, those of the nearest face hold."""

    type = "grid"
    kernels = (interpolate,)
    file: FlowFile = param(REQUIRED, "A NumPy array of shape (nx, ny, nz, 3)", unit="m/s")
    size: Vector = param(
        (10.0, 10.0, 10.0), "Of the box", unit="m", limits=POSITIVE, slider=(0.1, 50)
    )

    def velocity_at(self, position: Table, time: float) -> Array:
        velocity, size = np.empty_like(position), Vec(*self.size)
        interpolate(velocity, position, self.file.content, self.centre(time) - size * 0.5, size)
        return velocity


FLOWS = Kinds(UniformFlow, ShearFlow, SphereFlow, GridFlow)
