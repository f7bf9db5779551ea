"""The multifrontal method's kernels (Duff and Reid, 1983).

Each block of pivots has a front: a dense symmetric matrix over those pivots and their border, which
is the later rows that they touch. Eliminating the pivots leaves an update of the border, which
waits on a stack for the parent's front. Only upper triangles are kept.
"""

import math
from typing import NamedTuple

from sandbox.compute.arrays import Indices, Indices32, Row64, Table64, unsigned
from sandbox.compute.jit import inline, kernel
from sandbox.formfinding.cholesky.dissection import Graph
from sandbox.maths.simd import WIDTH, read, write

STRIP = 4  # Rows of a front that are updated together.


class Tree(NamedTuple):
    order: Indices32  # The node at each place in the elimination.
    rank: Indices32  # The place of each node.
    bounds: Indices32  # Of each block, in places.
    parent: Indices32  # By block, or -1.
    border_starts: Indices
    borders: Indices32  # Rising places, block after block.


class Scratch(NamedTuple):
    front: Table64  # With a strip and a vector to spare.
    updates: Table64  # One row: the stack.
    waiting: Indices32  # The blocks whose updates those are.
    local: Indices32  # By place: its row in the front.
    mapped: Indices32


@kernel
def trace_borders(
    graph: Graph, tree: Tree, block_of: Indices32, seen: Indices32, ends: Indices
) -> None:
    """Find parents, and advance each block's `ends` over its border, writing it if there is room.

    A row is in the border of every block on the way up from each of its earlier neighbours.
    """
    for place in range(len(tree.order)):
        node, own = tree.order[place], block_of[place]
        for link in range(graph.starts[node], graph.starts[node + 1]):
            block = block_of[unsigned(tree.rank[unsigned(graph.neighbours[unsigned(link)])])]
            while block < own and seen[unsigned(block)] != place:
                at = unsigned(block)
                if len(tree.borders):
                    tree.borders[unsigned(ends[at])] = place
                seen[at], ends[at] = place, ends[at] + 1
                if tree.parent[at] < 0:
                    tree.parent[at] = own
                block = tree.parent[at]


@kernel
def factorise(graph: Graph, values: Row64, tree: Tree, scratch: Scratch, factor: Table64) -> bool:
    """Fill the one row of `factor` with U's rows, each from its pivot, which is inverted.

    Returns whether the matrix is positive definite.
    """
    front, updates, waiting, local, mapped = scratch
    filled, top, count = 0, 0, 0
    for block in range(len(tree.parent)):
        first, border = tree.bounds[block], tree.borders[_border(tree, block)]
        pivots = tree.bounds[block + 1] - first
        size = pivots + len(border)
        for row in range(pivots):
            local[unsigned(first + row)] = row
        for row in range(len(border)):
            local[unsigned(border[row])] = pivots + row
        for row in range(pivots):
            node = tree.order[first + row]
            for link in range(graph.starts[node], graph.starts[node + 1]):
                place = tree.rank[unsigned(graph.neighbours[unsigned(link)])]
                if place >= first + row:
                    front[row, unsigned(local[unsigned(place)])] += values[unsigned(link)]
        while count and tree.parent[waiting[count - 1]] == block:
            count -= 1
            theirs = tree.borders[_border(tree, waiting[count])]
            for row in range(len(theirs)):
                mapped[row] = local[unsigned(theirs[row])]
            top -= len(theirs) * (len(theirs) + 1) // 2
            _add_update(front, updates[0, top:], mapped[: len(theirs)])
        if not _eliminate(front, pivots, size):
            return False
        filled = _move_rows(front, 0, pivots, size, factor, filled)
        top = _move_rows(front, pivots, size, size, updates, top)
        if len(border):
            waiting[count], count = block, count + 1
    return True


@inline
def _border(tree: Tree, block: int) -> slice:
    return slice(tree.border_starts[block], tree.border_starts[block + 1])


@inline
def _add_update(front: Table64, update: Row64, rows: Indices32) -> None:
    at = 0
    for row in range(len(rows)):
        target = front[unsigned(rows[row])]
        for column in range(row, len(rows)):
            target[unsigned(rows[unsigned(column)])] += update[unsigned(at)]
            at += 1


@inline
def _eliminate(front: Table64, pivots: int, size: int) -> bool:
    """A strip at a time: take off all the pivots above it, and then its own."""
    for row in range(0, size, STRIP):
        for column in range(row // WIDTH * WIDTH, size, WIDTH):
            a, b = read(front, row, column), read(front, row + 1, column)
            c, d = read(front, row + 2, column), read(front, row + 3, column)
            for pivot in range(min(row, pivots)):
                above, at = read(front, pivot, column), unsigned(pivot)
                a -= above * front[at, unsigned(row)]
                b -= above * front[at, unsigned(row + 1)]
                c -= above * front[at, unsigned(row + 2)]
                d -= above * front[at, unsigned(row + 3)]
            write(front, row, column, a)
            write(front, row + 1, column, b)
            write(front, row + 2, column, c)
            write(front, row + 3, column, d)
        for pivot in range(row, min(row + STRIP, pivots)):
            if not front[pivot, pivot] > 0.0:
                return False
            inverse, start = 1.0 / math.sqrt(front[pivot, pivot]), pivot // WIDTH * WIDTH
            for column in range(start, size, WIDTH):
                write(front, pivot, column, read(front, pivot, column) * inverse)
            for below in range(pivot + 1, min(row + STRIP, size)):
                share = front[pivot, below]
                for column in range(start, size, WIDTH):
                    less = read(front, below, column) - read(front, pivot, column) * share
                    write(front, below, column, less)
            front[pivot, pivot] = inverse
    return True


@inline
def _move_rows(front: Table64, first: int, end: int, size: int, to: Table64, at: int) -> int:
    """Pack rows of the upper triangle from `at` on, and leave zeros. Returns where they end."""
    zero = read(front, len(front) - 1, 0)
    for row in range(first, end):
        for column in range(row, size, WIDTH):
            write(to, 0, at + column - row, read(front, row, column))
        for column in range(row // WIDTH * WIDTH, size, WIDTH):
            write(front, row, column, zero)
        at += size - row
    return at


@kernel
def substitute(tree: Tree, factor: Table64, sides: Table64, near: Table64) -> None:
    """Solve UᵀU x = b in place. `sides` has a row for each place, and a vector's width of b."""
    at, entries = 0, factor[0]
    for block in range(len(tree.parent)):
        pivots, size = _gather(tree, block, sides, near)
        for row in range(pivots):
            solved = read(near, row, 0) * entries[unsigned(at)]
            write(sides, tree.bounds[block] + row, 0, solved)
            for column in range(row + 1, size):
                entry = entries[unsigned(at + column - row)]
                write(near, column, 0, read(near, column, 0) - solved * entry)
            at += size - row
        border = tree.borders[_border(tree, block)]
        for row in range(len(border)):
            write(sides, border[row], 0, read(near, pivots + row, 0))
    for block in range(len(tree.parent) - 1, -1, -1):
        pivots, size = _gather(tree, block, sides, near)
        for row in range(pivots - 1, -1, -1):
            at -= size - row
            # Two sums, so that neither waits for its own last addition.
            solved, other = read(near, row, 0), read(near, len(near) - 1, 0)
            for column in range(size - 1, row + 1, -2):
                solved -= read(near, column, 0) * entries[unsigned(at + column - row)]
                other -= read(near, column - 1, 0) * entries[unsigned(at + column - row - 1)]
            if (size - row) % 2 == 0:
                other -= read(near, row + 1, 0) * entries[unsigned(at + 1)]
            solved = (solved + other) * entries[unsigned(at)]
            write(near, row, 0, solved)
            write(sides, tree.bounds[block] + row, 0, solved)


@inline
def _gather(tree: Tree, block: int, sides: Table64, near: Table64) -> tuple[int, int]:
    """Copy a front's rows of `sides` to `near`. Returns its pivots and its size."""
    first, border = tree.bounds[block], tree.borders[_border(tree, block)]
    pivots = tree.bounds[block + 1] - first
    for row in range(pivots):
        write(near, row, 0, read(sides, first + row, 0))
    for row in range(len(border)):
        write(near, pivots + row, 0, read(sides, border[row], 0))
    return pivots, pivots + len(border)
