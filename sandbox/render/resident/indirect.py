"""Drawing records whose count only the GPU knows. As in `stream.py`, an instance has many."""

from collections.abc import Callable
from typing import Any

import moderngl
import numpy as np

from sandbox.compute.gpu.arrays import GpuArray
from sandbox.compute.gpu.device import Device
from sandbox.errors import GpuError
from sandbox.render.gpu import UNITS, ResourceOwner, Shader, assign
from sandbox.render.layers import Layer
from sandbox.render.resident.records import GpuRecords
from sandbox.render.stream import ROW_TEXELS
from sandbox.render.topology import VertexArrays, sizes_of

_INDICES, _INSTANCES, _FIRST_INDEX, _BASE_VERTEX, _BASE_INSTANCE = range(5)  # Of a command.


class IndirectDrawer(ResourceOwner):
    def __init__(self, device: Device) -> None:
        super().__init__(device.context)
        self.device = device
        self._programs: dict[Shader, moderngl.Program] = {}
        self._arrays = self.own(VertexArrays(device.context))

    def in_slices(self, layer: Layer, records: GpuRecords, ends: GpuArray) -> Callable[[int], None]:
        """A function that draws one slice of a layer's records.

        `ends`, (slices,) int32, says where each slice ends.
        """
        per_row = ROW_TEXELS // records.texels
        program, sizes = self._program_of(layer.shader), sizes_of(layer.topology)
        commands = self.device.empty((len(ends), 2, 5), np.int32)
        self.device.run(_write_commands, len(ends), commands, ends, per_row, sizes)

        def draw(number: int) -> None:
            records.texture.use(UNITS["records"])
            (records.order or records.texture).use(UNITS["order"])
            assign(program, is_sorted=records.order is not None, **layer.uniforms)
            with self._arrays.of(program, layer.topology, per_row) as array:
                array.render_indirect(commands.allocation.buffer, count=2, first=2 * number)
            self.context.memory_barrier()  # The next dispatch may overwrite what it reads.

        return draw

    def screen_triangle(self, shader: Shader) -> moderngl.VertexArray:
        return self._arrays.strips(self._program_of(shader), corners=3, count=1)

    def _program_of(self, shader: Shader) -> moderngl.Program:
        if shader not in self._programs:
            vertex, fragment, defines = shader
            try:
                program = self.program(vertex, fragment, *defines, "INDIRECT", version=430)
            except moderngl.Error as error:
                raise GpuError(f"the driver refused the shaders {vertex} and {fragment}") from error
            self._programs[shader] = program
        return self._programs[shader]


def _write_commands(number: int, commands: Any, ends: Any, per_row: int, sizes: Any) -> None:
    """Two for a slice: its whole rows, and the rest."""
    first = ends[number - 1] if number > 0 else 0
    rows = (ends[number] - first) // per_row
    _write_command(commands[number, 0], first, per_row, rows, sizes)
    first += rows * per_row
    _write_command(commands[number, 1], first, ends[number] - first, 1, sizes)


def _write_command(command: Any, first: int, count: int, instances: int, sizes: Any) -> None:
    corners, indices = sizes
    command[_INDICES], command[_INSTANCES] = indices * count, instances
    command[_FIRST_INDEX], command[_BASE_VERTEX], command[_BASE_INSTANCE] = 0, first * corners, 0
