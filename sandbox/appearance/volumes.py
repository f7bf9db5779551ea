"""Gases as render items: a volume of smoke and flame, and a flat picture of a quantity."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.compute.gpu.arrays import GpuArray
from sandbox.compute.gpu.device import Device
from sandbox.schema.declarations import declare, param
from sandbox.schema.values import Number, Switch

AMBIENT = 293.0  # K. A gas's temperatures count from here.
# A volume's two layers of voxels. Each has four numbers for a cell.
SMOKE = 0  # The smoke times its linear red, green and blue, and then the smoke.
FLOW = 1  # The velocity in m/s, and then the temperature in K above the air outside.


@declare
class VolumeLook:
    """How a gas's smoke and flames are drawn."""

    visible: Switch = param(True, "Draw its smoke and flames")
    density: Number = param(
        10.0,
        "The extinction of one unit of smoke",
        unit="1/m",
        limits=(0, 1e6),
        slider=(0.1, 200),
        logarithmic=True,
    )
    detail: Number = param(
        1.0, "Swirls finer than its cells, where it is turbulent", limits=(0, 3), slider=(0, 2)
    )
    edge_fade: Number = param(
        0.15, "The share of its box over which it fades toward each face", limits=(0, 0.5)
    )
    flame_threshold: Number = param(
        500.0,
        "Gas that is this much hotter than the air outside is flame",
        unit="K",
        limits=(1, 1e4),
        slider=(200, 1500),
    )
    flame_intensity: Number = param(
        1.0, "A factor on the light of its flames", limits=(0, 1e4), slider=(0, 10)
    )
    flame_density: Number = param(
        18.0,
        "How solid its flames are; small ones need more to be seen",
        unit="1/m",
        limits=(0, 1e6),
        slider=(0.5, 500),
        logarithmic=True,
    )
    light: Number = param(
        1.0,
        "A factor on the light that its flames cast",
        limits=(0, 1e4),
        slider=(0, 10),
        advanced=True,
    )
    haze: Number = param(
        1.0, "How much hot gas bends the view", limits=(0, 10), slider=(0, 4), advanced=True
    )


class Voxels(Protocol):
    """Values at the centres of a box's cells, along the world's axes."""

    @property
    def resolution(self) -> tuple[int, int, int]:
        """Cells along X, Y and Z. A flat gas has 1 along one of them."""

    @property
    def gpu(self) -> Device | None:
        """Where they are, if not in main memory."""

    def layer(self, number: int) -> Array:
        """(nz, ny, nx, 4) float32, as a texture takes it. From the GPU it is a read-back."""

    def layer_on_gpu(self, number: int) -> GpuArray:
        """The same, if they have a `gpu`."""


@dataclass(frozen=True, eq=False)
class HostVoxels:
    """`Voxels` that are just two arrays."""

    layers: tuple[Array, Array]  # `SMOKE` and `FLOW`, each (nz, ny, nx, 4)
    gpu: None = None

    @classmethod
    def of(cls, voxels: Voxels) -> Self:
        return cls((voxels.layer(SMOKE), voxels.layer(FLOW)))

    @property
    def resolution(self) -> tuple[int, int, int]:
        nz, ny, nx, _ = self.layers[SMOKE].shape
        return nx, ny, nz

    def layer(self, number: int) -> Array:
        return self.layers[number]

    def layer_on_gpu(self, number: int) -> GpuArray:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Volume:
    """A box of gas, at the world's time."""

    bounds: Array  # (2, 3): its low and high corners
    voxels: Voxels
    look: VolumeLook
    # For exports: `smoke`, `temperature`, `fuel`, (nx, ny, nz), and `velocity`, (nx, ny, nz, 3).
    grids: Callable[[], Mapping[str, Array]] = dict

    @property
    def cell_size(self) -> float:
        """A cell's shortest side, in metres. A flat gas's thickness does not count."""
        cells = np.array(self.voxels.resolution)
        sides = (self.bounds[1] - self.bounds[0]) / cells
        return float(sides[cells > 1].min(initial=sides.max()))


@dataclass(frozen=True, eq=False)
class Slice:
    """An unlit picture on a rectangle, which casts no shadow."""

    corner: Array  # (3,): at the first row and column
    along: Array  # (3,): the side along a row
    up: Array  # (3,): the side along a column
    image: Array  # (rows, columns, 4) bytes of sRGB and alpha
