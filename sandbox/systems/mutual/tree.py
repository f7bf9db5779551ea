"""The same field by Barnes and Hut's method, in time near n log n.

Each cell is the box around its points, halved along its longest side, so a stray point costs one
level and not the whole tree. A group of nearby points walks the tree once (Barnes, 1990), and
lists what it sees: single points close by, and whole cells further off. Summing that list for each
of them is then a plain vector loop, in float32 relative to the group. A cell stands for its
positive and its negative strengths apart, so charges that cancel do not hide each other.
"""

import math
from typing import Annotated

import numpy as np

from sandbox.compute.arrays import Array, Indices, Layout, Table32, Table64, single, unsigned
from sandbox.compute.jit import inline, kernel, summing_kernel
from sandbox.compute.scheduler import Scheduler, scratch
from sandbox.maths.vec import ZERO, Vec, cast, dot, length, load, put, store, wide

CELL = np.dtype(
    [
        ("centre", "f8", 3),  # Of all its strength, whatever the sign.
        ("opens_within", "f8"),  # m²
        ("after", "i8"),  # The first cell that is not inside it. Its first child comes next.
        ("first", "i8"),
        ("count", "i8"),
        ("strengths", "f8", 2),
        ("poles", "f8", (2, 3)),
        ("box", "f8", (2, 3)),
    ]
)
Cells = Annotated[Array, Layout(CELL, 1)]
_LEAF, _GROUP = 8, 96  # points
_GROUPS_IN_A_BLOCK = 24
_BLURRED = 1e-7  # A squared distance, in widths of a group, under which float32 will not do.


def tree_field(
    points: Array,
    strength: Array,
    wanted: int,
    softening: float,
    opening: float,
    scheduler: Scheduler,
) -> Array:
    """As `direct_field`. A cell is opened if it is wider than `opening` times its distance."""
    count, largest = len(strength), float(abs(strength).max()) or 1.0
    table = np.vstack([points, strength / largest, np.arange(count)])
    cells = scratch("cells", (2 * count,), CELL)
    groups, stack = np.empty((2, 2 * count + 4), np.int64)
    cells = cells[: divide(table, cells, stack)]
    groups, field = groups[: weigh(table, cells, opening, groups)], np.empty((4, wanted))

    def walk(first: int, size: int) -> None:
        seen = scratch("seen", (4, (count + 80) | 16), np.float32)
        sum_groups(table, cells, groups[first : first + size], softening, seen, field)

    scheduler.map(walk, len(groups), _GROUPS_IN_A_BLOCK)
    return field * largest


@kernel
def divide(table: Table64, cells: Cells, stack: Indices) -> int:
    """Sort the columns of `table` into cells, depth first. Returns how many there are."""
    made, waiting = 0, 2
    stack[0], stack[1] = 0, table.shape[1]
    while waiting:
        waiting, cell = waiting - 2, cells[made]
        first, end = stack[waiting], stack[waiting + 1]
        cell.first, cell.count, made, axis = first, end - first, made + 1, 0
        for row in range(3):
            low = high = table[row, first]
            for i in range(first, end):
                low, high = min(low, table[row, unsigned(i)]), max(high, table[row, unsigned(i)])
            cell.box[0, row], cell.box[1, row] = low, high
            axis = row if high - low > cell.box[1, axis] - cell.box[0, axis] else axis
        if cell.count <= _LEAF:
            continue
        middle, cut = 0.5 * (cell.box[0, axis] + cell.box[1, axis]), first
        for i in range(first, end):  # It swaps even where it need not, to spare a branch.
            here, there, is_below = unsigned(i), unsigned(cut), table[axis, unsigned(i)] < middle
            for row in range(5):
                table[row, here], table[row, there] = table[row, there], table[row, here]
            cut += is_below
        cut = cut if first < cut < end else (first + end) // 2
        stack[waiting] = cut
        stack[waiting + 1] = end
        stack[waiting + 2] = first
        stack[waiting + 3] = cut
        waiting += 4
    return made


@kernel
def weigh(table: Table64, cells: Cells, opening: float, groups: Indices) -> int:
    """Fill in the cells, children first. Then list the groups, and return how many."""
    for k in range(len(cells) - 1, -1, -1):
        cell = cells[k]
        for sign in range(2):
            total, moment = 0.0, ZERO
            if cell.count <= _LEAF:
                cell.after = k + 1
                for i in range(cell.first, cell.first + cell.count):
                    own = max(table[3, i] * (1 - 2 * sign), 0.0)
                    total, moment = total + own, moment + load(table, 0, i) * own
            else:
                cell.after = cells[cells[k + 1].after].after
                for child in (cells[k + 1], cells[cells[k + 1].after]):
                    own = child.strengths[sign]
                    total, moment = total + own, moment + wide(child.poles[sign]) * own
            cell.strengths[sign] = total
            put(cell.poles[sign], moment * (1.0 / total) if total else wide(cell.box[0]))
        share = cell.strengths[1] / (cell.strengths[0] + cell.strengths[1] + 1e-300)
        centre = wide(cell.poles[0]) * (1.0 - share) + wide(cell.poles[1]) * share
        low, high = centre - wide(cell.box[0]), wide(cell.box[1]) - centre
        reach = length(Vec(max(low.x, high.x), max(low.y, high.y), max(low.z, high.z)))
        put(cell.centre, centre)
        is_point = wide(cell.box[0]) == wide(cell.box[1])
        cell.opens_within = -1.0 if is_point else (reach / opening) ** 2
    k = count = 0
    while k < len(cells):
        groups[count], is_group = k, cells[k].count <= _GROUP
        k, count = cells[k].after if is_group else k + 1, count + is_group
    return count


@inline
def _note(seen: Table32, count: int, offset: Vec, strength: float) -> int:
    store(seen, 0, count, offset)
    seen[3, unsigned(count)] = strength
    return count + ((abs(strength) > 1e-25) & (dot(offset, offset) < 1e36))


@inline
def _felt(offset: Vec, strength: float, softening: float) -> tuple[Vec, float]:
    square = dot(offset, offset) + softening * softening
    inverse = 1.0 / math.sqrt(square) if square > 0.0 else 0.0
    return offset * (strength * inverse**3), strength * inverse


@inline
def _walk_alone(table: Table64, cells: Cells, i: int, softening: float) -> tuple[Vec, float]:
    """In float64, for a point with a neighbour too close for its group's list."""
    at, pull, depth, k = load(table, 0, i), ZERO, 0.0, 0
    while k < len(cells):
        cell = cells[k]
        gap = wide(cell.centre) - at
        if not cell.first <= i < cell.first + cell.count and dot(gap, gap) > cell.opens_within:
            for sign in range(2):
                pole = wide(cell.poles[sign]) if cell.opens_within > 0.0 else wide(cell.box[0])
                more, deeper = _felt(pole - at, cell.strengths[sign] * (1 - 2 * sign), softening)
                pull, depth = pull + more, depth + deeper
            k = cell.after
            continue
        if cell.count <= _LEAF:
            for j in range(cell.first, cell.first + cell.count):
                more, deeper = _felt(load(table, 0, j) - at, table[3, j] * (j != i), softening)
                pull, depth = pull + more, depth + deeper
        k += 1
    return pull, depth


@summing_kernel
def sum_groups(
    table: Table64, cells: Cells, groups: Indices, softening: float, seen: Table32, field: Table64
) -> None:
    whole = length(wide(cells[0].box[1]) - wide(cells[0].box[0]))
    for group in groups:
        own = cells[group]
        is_wanted = False
        for i in range(own.first, own.first + own.count):
            is_wanted |= table[4, i] < field.shape[1]
        if not is_wanted:
            continue
        low, half = wide(own.box[0]), (wide(own.box[1]) - wide(own.box[0])) * 0.5
        middle, count, k = low + half, 0, 0
        scale = 1.0 / max(length(half) or 1e-6 * whole or 1.0, softening)
        while k < len(cells):
            cell = cells[k]
            x, y, z = wide(cell.centre) - middle
            gap = Vec(
                max(abs(x) - half.x, 0.0), max(abs(y) - half.y, 0.0), max(abs(z) - half.z, 0.0)
            )
            if dot(gap, gap) > cell.opens_within:
                for sign in range(1 + (cell.strengths[1] > 0.0)):
                    pole = wide(cell.poles[sign]) if cell.opens_within > 0.0 else wide(cell.box[0])
                    count = _note(
                        seen, count, (pole - middle) * scale, cell.strengths[sign] * (1 - 2 * sign)
                    )
                k = cell.after
                continue
            if cell.count <= _LEAF:
                for i in range(cell.first, cell.first + cell.count):
                    count = _note(
                        seen, count, (load(table, 0, i) - middle) * scale, table[3, unsigned(i)]
                    )
            k += 1
        padded = (count + 63) & ~63
        seen[:3, count:padded], seen[3, count:padded] = 2, 0
        core, zero = single((softening * scale) ** 2), single(0)
        for i in range(own.first, own.first + own.count):
            number = int(table[4, i])
            if number >= field.shape[1]:
                continue
            at = cast((load(table, 0, i) - middle) * scale, single)
            ax = ay = az = depth = blurred = zero
            for j in range(padded):
                dx, dy, dz = load(seen, 0, j) - at
                square = dx * dx + dy * dy + dz * dz + core
                is_clear = square > single(_BLURRED)
                inverse = single(1) / math.sqrt(square) if is_clear else zero
                blurred += zero if is_clear else single(1)
                near = seen[3, unsigned(j)] * inverse
                pull = near * inverse * inverse
                ax, ay, az, depth = ax + dx * pull, ay + dy * pull, az + dz * pull, depth + near
            if blurred > (abs(table[3, i]) > 1e-25):  # It is on its own list.
                exact, field[3, number] = _walk_alone(table, cells, i, softening)
                store(field, 0, number, exact)
                continue
            store(field, 0, number, wide((ax, ay, az)) * (scale * scale))
            itself = table[3, i] / softening if core > single(_BLURRED) else 0.0
            field[3, number] = depth * scale - itself
