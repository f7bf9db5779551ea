"""A gas's state table on either processor, and its rows in main memory."""

from typing import Any

import numpy as np

from sandbox.compute.arrays import Array, aligned_empty
from sandbox.compute.gpu.arrays import GpuArray
from sandbox.compute.gpu.device import Device


class Cells:
    """What is read from the other processor is kept until `changed`."""

    def __init__(self, table: Any, gpu: Device | None = None) -> None:
        self.table, self.gpu = table, gpu
        self._copies: dict[tuple[int, int, Device | None], Any] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Cells, (self.on_host(0, len(self.table)),)

    def changed(self) -> None:
        self._copies = {}

    def on_host(self, row: int, count: int = 1) -> Array:
        """(count, columns). From the GPU it is a read-back, which waits."""
        rows: Array = self._rows(row, count, None)
        return rows

    def on(self, gpu: Device, row: int, count: int) -> GpuArray:
        rows: GpuArray = self._rows(row, count, gpu)
        return rows

    def copy(self, gpu: Device | None) -> "Cells":
        """On that processor."""
        if gpu and gpu is self.gpu:
            return Cells(gpu.copy(self.table), gpu)
        values = self.gpu.read(self.table) if self.gpu else self.table
        return Cells(gpu.upload(values), gpu) if gpu else Cells(_aligned(values))

    def _rows(self, row: int, count: int, gpu: Device | None) -> Any:
        rows = self.table[row : row + count]
        if gpu is self.gpu:
            return rows
        if (key := (row, count, gpu)) not in self._copies:
            values = self.gpu.read(rows) if self.gpu else rows
            self._copies[key] = gpu.upload(values) if gpu else values
        return self._copies[key]


def _aligned(values: Array) -> Array:
    table = aligned_empty(values.size, np.float32).reshape(values.shape)
    table[:] = values
    return table
