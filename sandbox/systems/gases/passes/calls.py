"""What a pass is, and the interface of the two processors that take them.

A pass is a function `(cell, *arguments)` in the manner of `maths/stencils.py`. It writes only to
its own cell, and reads only what earlier passes wrote, so no result depends on the order. It visits
each cell and the first layer of ghosts, and on the CPU the padding of each row too, so it must
mask what it writes. A pass that returns a value has those summed, or the largest found.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.compute.jit import inline
from sandbox.geometry.staggered import Grid, column_of
from sandbox.maths.stencils import counting, each
from sandbox.maths.vec import Vec

# Of `totals`. Each is followed by the value that it had before.
RESIDUAL, TOP_SPEED, ALIGNMENT, CURVATURE, TOTALS = range(0, 10, 2)
TOLERANCE = 5e-4  # Of the top speed, for the divergence across a cell.

Stored = Any  # A NumPy array or a `GpuArray`, as its processor has it.


class Cell(NamedTuple):
    i: int  # Its column.
    x: int
    y: int
    z: int
    place: Vec  # The same, as numbers that can be computed with.


class Rows(NamedTuple):
    """The rows of cells that a pass visits."""

    grid: Grid
    y: int  # The first.
    z: int
    height: int
    depth: int


class Call(NamedTuple):
    function: Callable[..., Any]
    over: Rows | int  # A number means that it is a function of one item in a list, not of a cell.
    arguments: tuple[Any, ...]
    total: int = -1  # Where its result goes.


class Processor(Protocol):
    totals: Stored

    def zeros(self, rows: int, columns: int) -> Stored:
        """A float32 table."""

    def take(self, values: Array) -> Stored:
        """What a pass can read in place of an array, which is not changed from now on."""

    def run(self, calls: Sequence[Call]) -> None: ...

    def iteration(self, calls: Sequence[Call]) -> Callable[[], None]:
        """A function that repeats the calls until the totals say that they `have_converged`."""

    def falls_short(self, is_likely: bool) -> bool:
        """Whether the residual is well over the tolerance. The GPU can only say `is_likely`."""


def rows_of(grid: Grid, low: Array | None = None, high: Array | None = None) -> Rows:
    """All, or those that have the coordinates from `low` to `high`, (3,)."""
    ghosts = np.array([1, grid.z_stride > 0])
    first, end = -ghosts, grid.shape[1:] + ghosts
    if low is not None and high is not None:
        first, end = np.floor(low[1:]).clip(first, end), np.ceil(high[1:] + 1).clip(first, end)
    y, z, height, depth = map(int, (*first, *(end - first)))
    return Rows(grid, y, z, height, depth)


@inline
def cell_at(grid: Grid, x: int, y: int, z: int) -> Cell:
    place = Vec(counting(x), each(np.float32(y)), each(np.float32(z)))
    return Cell(column_of(grid, x, y, z), x, y, z, place)


def have_converged(totals: Stored) -> bool:
    return bool(totals[RESIDUAL] <= TOLERANCE * totals[TOP_SPEED])


@inline
def summed(total: Any, value: Any) -> Any:
    return total + value


@inline
def largest(total: Any, value: Any) -> Any:
    """Of values from 0 up."""
    return max(total, value)


@inline
def ignored(total: Any, value: None) -> Any:
    return total


def reduction_of(total: int) -> Callable[[Any, Any], Any]:
    return ignored if total < 0 else largest if total in (RESIDUAL, TOP_SPEED) else summed
