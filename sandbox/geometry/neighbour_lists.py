"""A list of neighbours for each point (a Verlet list), laid out for eight points at a time.

Points of several species lie in one table, each species in a range of slots and in the order of its
own grid. That is the grid of `neighbours.py`, but with its rows side by side instead of hashed, so
points that are near in space are near in memory. What lies outside it wraps around.

The lists of a block of eight slots are interleaved, and padded to one length with a slot that is
far from everything:

    first, end = entries_of(lists, i, species)
    for row in range(first, end, WIDTH):
        j = lists.neighbours[entry_of(i, row)]
"""

import math
from typing import Annotated, Any, NamedTuple

import numpy as np

from sandbox.compute.arrays import (
    Array,
    IndexTable32,
    Indices,
    Indices32,
    Layout,
    Table32,
    single,
    unsigned,
)
from sandbox.compute.atomics import fetch_add
from sandbox.compute.jit import inline, kernel, subroutine
from sandbox.compute.scheduler import scratch
from sandbox.geometry.neighbours import order_by_bucket
from sandbox.maths.packed import append_set_bits, lanes_at, mask_of, store_lanes
from sandbox.maths.simd import WIDTH
from sandbox.maths.vec import Vec, dot, load, wide

# One for each species.
CELLS = np.dtype(
    [
        ("first", "i8"),  # Its first slot.
        ("count", "i8"),
        ("per_metre", "f4"),  # cells
        ("corner", "i8", 3),  # The cell of bucket 0.
        ("strides", "i8", 3),  # Buckets from a cell to the next along each axis. The first is 1.
        ("mask", "i8"),  # One less than its buckets.
        ("starts", "i8"),  # Where its part of `Grids.starts` begins.
        ("low", "f4", 3),  # m: the corners of all its points
        ("high", "f4", 3),
    ],
    align=True,
)
# How one species looks for another.
SEARCH = np.dtype(
    [
        ("reach", "f4"),  # m, or 0 if it does not
        ("close", "f4"),  # m. Those within this come first in a list.
        ("most", "i4"),  # Neighbours.
    ]
)
MOST_RINGS = 16  # Of cells around a point, in which it looks.
USED, IS_CROWDED = range(2)  # In `Lists.tally`.

_FURTHEST_CELL = 2.0**30
_CANDIDATES = 10  # For each of the most neighbours. A sixth of those in 27 cells are in reach.
_SAMPLE = 64  # Points from which a grid's extent is guessed.
_FAR = 1e18  # m

CellTable = Annotated[Array, Layout(CELLS, 1)]
Searches = Annotated[Array, Layout(SEARCH, 2)]


class Grids(NamedTuple):
    cells: CellTable
    starts: Indices32  # Where each bucket's points begin, among those of their species.
    points: Table32  # (3, slots + WIDTH), by slot, with the axes in the grids' order


class Lists(NamedTuple):
    bounds: IndexTable32  # (blocks, species + 1): where a block's entries for each species begin
    neighbours: Indices32  # Slots.
    tally: Indices  # The entries that are used, or would be; and whether any list was cut short.
    shift: int = 3  # From a slot to its row of `bounds`. On the GPU each has its own.


def new_lists(slots: int, species: int, neighbours: Array) -> Lists:
    bounds = np.zeros((slots // WIDTH, species + 1), np.int32)
    return Lists(bounds, neighbours, np.zeros(2, np.int64))


def extent_of(points: Array) -> Array:
    """(2, 3): about the corners of (n, 3) points, whatever a few strays do."""
    sample = np.sort(points[:: len(points) // _SAMPLE + 1], axis=0)
    strays = len(sample) // 32
    corners: Array = np.nan_to_num(sample[[strays, -1 - strays]]).astype(float)
    return corners


def lay_out(cells: Any, side: float, extent: Array, widest_reach: float) -> int:
    """Fit a record of `CELLS` to an extent, and return its number of starts. Lengths are in m."""
    # A slightly larger cell beats another ring of them.
    side = max(side, widest_reach / min(math.ceil(widest_reach / (1.4 * side)), MOST_RINGS))
    width = 2 * math.ceil(widest_reach / side - 1e-6) + 1
    low, high = (extent / side).clip(-_FURTHEST_CELL, _FURTHEST_CELL).tolist()
    shape = [max(round(1.2 * (b - a)) + 4, width) for a, b in zip(low, high, strict=True)]
    buckets = 1 << max(2 * int(cells["count"]), 2 * width**3).bit_length()
    # No search may come round to a bucket that it has seen.
    while shape[0] * shape[1] * width > buckets:
        longer = int(shape[1] > shape[0])
        shape[longer] = max(shape[longer] // 2, width)
    cells["corner"] = [(a + b - n) // 2 for a, b, n in zip(low, high, shape, strict=True)]
    cells["strides"] = 1, shape[0], shape[0] * shape[1]
    cells["per_metre"], cells["mask"] = 1 / side, buckets - 1
    return buckets + 1


@inline
def entries_of(lists: Lists, i: Any, species: int) -> tuple[int, int]:
    """The first and the end of its rows of entries, which are `WIDTH` apart."""
    return lists.bounds[i >> lists.shift, species], lists.bounds[i >> lists.shift, species + 1]


@inline
def entry_of(i: Any, row: int) -> Any:
    return (i & 7) + row


@inline
def _cell_index(cells: float) -> int:
    most = single(_FURTHEST_CELL)
    return int(np.int32(np.floor(min(max(cells, -most), most))))


@inline
def _bucket_of(cells: Any, point: Vec) -> int:
    """Before it wraps around."""
    x, y, z = point * cells.per_metre
    row = (_cell_index(y) - cells.corner[1]) * cells.strides[1]
    layer = (_cell_index(z) - cells.corner[2]) * cells.strides[2]
    return int(_cell_index(x) - cells.corner[0] + row + layer)


@inline
def _gap_to(cells: Any, point: Vec) -> float:
    """In m: at most the distance to the nearest of a species."""
    return max(max(wide(cells.low) - wide(point)), max(wide(point) - wide(cells.high)))


@kernel
def sort_points(unsorted: Table32, grids: Grids, buckets: Indices32, order: Indices32) -> None:
    """Fill the grids' `starts` and `points`. `order` gets the slot that each point had."""
    grids.starts[:] = 0
    for cells in grids.cells:
        first, end = cells.first, cells.first + cells.count
        own, chosen = buckets[first:end], order[first:end]
        for k in range(cells.count):
            own[k] = _bucket_of(cells, load(unsorted, 0, first + k)) & cells.mask
        order_by_bucket(own, chosen, grids.starts[cells.starts : cells.starts + cells.mask + 2])
        for k in range(cells.count):
            chosen[k] += first
        for axis in range(3):
            low, high = single(_FAR), single(-_FAR)
            for k in range(cells.count):
                grids.points[axis, unsigned(first + k)] = at = unsorted[axis, unsigned(chosen[k])]
                low, high = min(low, at), max(high, at)
            cells.low[axis], cells.high[axis] = low, high


class Room(NamedTuple):
    """Scratch memory for `find_neighbours`."""

    candidates: Table32  # (3, n): the points in the cells around one
    slots: Indices32  # Theirs.
    found: Indices32  # Those within reach of a point, by their place among the candidates.
    rows: Indices32  # One block's entries.


def room_for(most: int, species: int) -> Room:
    """This thread's, for searches of at most so many neighbours of each species."""
    width = most * _CANDIDATES + 2 * WIDTH
    slots, found = scratch("found", (2, width), np.int32)
    rows = scratch("rows", ((most * species + 2) * WIDTH,), np.int32)
    return Room(scratch("candidates", (3, width), np.float32), slots, found, rows)


@inline
def _gather(grids: Grids, cells: Any, search: Any, middle: int, salt: int, room: Room) -> int:
    """The candidates around a bucket. Their count is negated if some were passed over."""
    rings = max(math.ceil(search.reach * cells.per_metre - 1e-4), 1)
    starts, buckets, count, is_cut = grids.starts[cells.starts :], cells.mask + 1, 0, False
    for z in range(-rings, rings + 1):
        for y in range(-rings, rings + 1):
            low = (middle + y * cells.strides[1] + z * cells.strides[2] - rings) & cells.mask
            high = low + 2 * rings + 1
            while high > 0:  # Twice, if it wraps around.
                first = cells.first + starts[unsigned(low)]
                end = cells.first + starts[unsigned(min(high, buckets))]
                longest = min(2 * search.most, _CANDIDATES * search.most - count)
                if end - first > longest:
                    first += salt * 7919 % (end - first - longest)
                    end, is_cut = first + longest, True
                for k in range(first, end, WIDTH):
                    for axis in range(3):
                        store_lanes(
                            room.candidates,
                            axis,
                            count + k - first,
                            lanes_at(grids.points, axis, k),
                        )
                    append_set_bits(room.slots, count + k - first, k, 0xFF)
                low, high, count = 0, high - buckets, count + end - first
    for axis in range(3):
        store_lanes(room.candidates, axis, count, _FAR)
    return -count if is_cut else count


@inline
def _select(room: Room, candidates: int, point: Vec, low: float, high: float, count: int) -> int:
    """Append those whose square distance is over `low`, and up to `high`."""
    table, (x, y, z) = room.candidates, point
    for k in range(0, candidates, WIDTH):
        apart = Vec(lanes_at(table, 0, k) - x, lanes_at(table, 1, k) - y, lanes_at(table, 2, k) - z)
        square = dot(apart, apart)
        wanted = (
            mask_of(square <= high) if low < 0.0 else mask_of((square <= high) * (square > low))
        )
        count = append_set_bits(room.found, count, k, wanted)
    return count


@subroutine
def find_neighbours(
    grids: Grids, searches: Searches, own: int, first: int, end: int, lists: Lists, room: Room
) -> None:
    """For whole blocks of one species. If `lists` are too short, their tally says by how much."""
    nowhere, rows = grids.points.shape[1] - WIDTH - 1, room.rows
    last, gathered, candidates = grids.cells[own].first + grids.cells[own].count, (-1, 0), 0
    for block in range(first, end, WIDTH):
        bounds, used = lists.bounds[block // WIDTH], 0
        for other, cells in enumerate(grids.cells):
            bounds[other], search, length = used, searches[own, other], 0
            for i in range(block, min(block + WIDTH, last) if search.reach else 0):
                point = load(grids.points, 0, i)
                if other != own and _gap_to(cells, point) > search.reach:
                    continue
                middle = _bucket_of(cells, point)
                if (other, middle) != gathered or candidates < 0:
                    gathered, candidates = (
                        (other, middle),
                        _gather(grids, cells, search, middle, i, room),
                    )
                count = _select(room, abs(candidates), point, -1.0, search.close**2, 0)
                if search.close < search.reach:
                    count = _select(
                        room, abs(candidates), point, search.close**2, search.reach**2, count
                    )
                if candidates < 0 or count > search.most:
                    lists.tally[IS_CROWDED], count = 1, min(count, search.most)
                for k in range(length, count + 1):
                    for lane in range(WIDTH):
                        rows[unsigned(used + k * WIDTH + lane)] = nowhere
                entry = used + i - block
                for k in range(count):
                    rows[unsigned(entry)] = j = room.slots[unsigned(room.found[k])]
                    entry += WIDTH * (j != i)
                rows[unsigned(entry)], length = nowhere, max(length, (entry - used) // WIDTH)
            used += length * WIDTH
        bounds[len(grids.cells)] = used
        start = fetch_add(lists.tally, USED, used)
        for k in range(len(bounds)):
            bounds[k] += start
        for k in range(used if start + used <= len(lists.neighbours) else 0):
            lists.neighbours[unsigned(start + k)] = rows[k]
