"""Gases as render items: a volume of smoke and flame, and a flat picture of a quantity."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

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
class Volume:
    """A box of gas, at the world's time."""

    bounds: Array  # (2, 3): its low and high corners
    voxels: Voxels
    look: VolumeLook
    # For exports: `smoke`, `temperature`, `fuel`, (nx, ny, nz), and `velocity`, (nx, ny, nz, 3).
    grids: Callable[[], Mapping[str, Array]] = dict


@dataclass(frozen=True, eq=False)
class Slice:
    """An unlit picture on a rectangle, which casts no shadow."""

    corner: Array  # (3,): at the first row and column
    along: Array  # (3,): the side along a row
    up: Array  # (3,): the side along a column
    image: Array  # (rows, columns, 4) bytes of sRGB and alpha
