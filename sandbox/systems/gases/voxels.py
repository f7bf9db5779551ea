"""A gas's cells as the layers that a renderer takes."""

import math

import numpy as np

from sandbox.appearance import volumes
from sandbox.compute.arrays import Array, Table32
from sandbox.compute.gpu.arrays import GpuArray
from sandbox.compute.gpu.glsl.arguments import Single
from sandbox.compute.scheduler import Scheduler
from sandbox.geometry.staggered import Grid, column_of, to_world
from sandbox.maths.vec import Vec, cast, load
from sandbox.systems.gases.cells import Cells
from sandbox.systems.gases.gas import Gas
from sandbox.systems.gases.layout import COLOR, HEAT, SMOKE, VELOCITY
from sandbox.systems.gases.passes.calls import Call
from sandbox.systems.gases.passes.cpu import CpuProcessor, list_pass


class GasVoxels:
    def __init__(self, gas: Gas, cells: Cells, scheduler: Scheduler) -> None:
        self.resolution, self.gpu = gas.resolution, cells.gpu
        self._gas, self._cells, self._scheduler = gas, cells, scheduler

    def layer(self, number: int) -> Array:
        if self.gpu:
            return self.gpu.read(self.layer_on_gpu(number))
        texels = np.empty((self._gas.cells, 4), np.float32)
        call = Call(write_texel, len(texels), (texels, *self._arguments(number)))
        CpuProcessor(self._scheduler).run([call])
        return texels.reshape(*self.resolution[::-1], 4)

    def layer_on_gpu(self, number: int) -> GpuArray:
        assert self.gpu
        texels = self.gpu.empty((math.prod(self.resolution), 4), np.float32)
        self.gpu.run(write_texel, len(texels), texels, *map(Single, self._arguments(number)))
        return texels.reshaped(*self.resolution[::-1], 4)

    def _arguments(self, number: int) -> tuple[object, ...]:
        gas = self._gas
        layout = gas.grid, gas.frame.roll, *gas.resolution[:2]
        return self._cells.table, *layout, gas.grid_wind, number == volumes.FLOW


@list_pass
def write_texel(
    k: int,
    texels: Table32,
    state: Table32,
    grid: Grid,
    roll: int,
    width: int,
    height: int,
    wind: Vec,
    is_flow: bool,
) -> None:
    row = k // width
    z = row // height
    x, y = k - row * width, row - z * height
    x, y, z = (x, y, z) if roll == 0 else (y, z, x) if roll == 1 else (z, x, y)
    i = column_of(grid, x, y, z)
    if is_flow:
        v, w = state[VELOCITY + 1, i + grid.y_stride], state[VELOCITY + 2, i + grid.z_stride]
        centred = (load(state, VELOCITY, i) + Vec(state[VELOCITY, i + 1], v, w)) * 0.5
        three, fourth = to_world(centred + cast(wind, np.float32), roll), state[HEAT, i]
    else:
        three, fourth = load(state, COLOR, i), state[SMOKE, i]
    texels[k, 0], texels[k, 1], texels[k, 2], texels[k, 3] = three.x, three.y, three.z, fourth
