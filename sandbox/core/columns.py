"""A growable table of particles: the one place where columns are grown, compacted and saved."""

from collections.abc import Mapping
from itertools import accumulate

import numpy as np

from sandbox.core.arrays import Array, Indices, Table32, unsigned
from sandbox.core.blocks import Scheduler
from sandbox.core.jit import kernel

ABSENT = -1
_GROWTH = 1.25
_MANY = 3000  # Holes that are worth waking other threads for.
_LINE = 16  # float32 values in a cache line


class Columns:
    """Named quantities of 32-bit values. `table[row, i]` belongs to particle `i < count`."""

    def __init__(self, widths: Mapping[str, int]) -> None:
        self.count = 0
        self._lay_out(widths, capacity=0)

    def __getitem__(self, name: str) -> Array:
        """A view of one quantity of the live particles, (width, count)."""
        row = self._rows[name]
        return self.table[row : row + self.widths[name], : self.count]

    def row(self, name: str) -> int:
        """The first row of a quantity, or `ABSENT`."""
        return self._rows.get(name, ABSENT)

    def declare(self, widths: Mapping[str, int]) -> None:
        """Change which quantities there are. Those that stay keep their values; others are 0."""
        if widths != self.widths:
            kept = {name: self[name] for name in self.widths if widths.get(name) == len(self[name])}
            self._lay_out(widths, self.count)
            for name in widths:
                self[name][:] = kept.get(name, 0.0)

    def extend(self, extra: int) -> int:
        """Add `extra` uninitialised particles, and return the index of the first."""
        first, capacity = self.count, self.table.shape[1]
        if first + extra > capacity:
            live = self.table[:, :first]
            self._lay_out(self.widths, max(first + extra, int(capacity * _GROWTH)))
            self.table[:, :first] = live
        self.count += extra
        return first

    def remove(self, indices: Indices, scheduler: Scheduler) -> None:
        """Remove particles by their ascending indices. The last ones fill the holes."""
        table, rows = self.table, len(self.table)
        share = rows if len(indices) < _MANY else -(-rows // scheduler.threads)
        scheduler.map(
            lambda row, n: fill_holes(table[row : row + n], indices, self.count), rows, share
        )
        self.count -= len(indices)

    def copy(self) -> "Columns":
        twin = Columns(self.widths)
        twin.extend(self.count)
        twin.table[:, : self.count] = self.table[:, : self.count]
        return twin

    def _lay_out(self, widths: Mapping[str, int], capacity: int) -> None:
        # Rows start on cache lines, an odd number apart, so they fall in different cache sets.
        stride = (-(-capacity // _LINE) | 1) * _LINE
        size = sum(widths.values()) * stride
        memory = np.empty(size + _LINE, np.float32)
        start = -memory.ctypes.data // memory.itemsize % _LINE
        self.table = memory[start : start + size].reshape(-1, stride)
        self.widths = dict(widths)
        self._rows = dict(zip(widths, accumulate(widths.values(), initial=0), strict=False))


@kernel
def fill_holes(table: Table32, holes: Indices, count: int) -> None:
    # From the highest hole down, so that a hole is never filled from another hole.
    for row in range(table.shape[0]):
        last = count
        for k in range(len(holes) - 1, -1, -1):
            last -= 1
            table[row, unsigned(holes[k])] = table[row, unsigned(last)]
