"""Planning and holding the factors."""

import math
from typing import Any

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.formfinding.cholesky import fronts
from sandbox.formfinding.cholesky.dissection import Graph, dissected
from sandbox.maths.simd import WIDTH, zeros

_WIDEST_FRONT = 10  # Times the root of the size. A sheet has about 2, and a block of space 7.


class Cholesky:
    """The factors of a symmetric positive definite matrix. Make them with `cholesky`."""

    def __init__(self, tree: fronts.Tree, factor: Array, widest: int) -> None:
        self._tree, self._factor, self._widest = tree, factor, widest

    def solve(self, sides: Array) -> Array:
        """For (n,), or (n, k) with k up to 8."""
        columns = sides.reshape(len(sides), -1)
        padded = zeros(len(sides), WIDTH)
        padded[:, : columns.shape[1]] = columns.take(self._tree.order, axis=0)
        fronts.substitute(self._tree, self._factor, padded, zeros(self._widest + 1, WIDTH))
        solved = np.ascontiguousarray(padded[:, : columns.shape[1]])
        return solved.take(self._tree.rank, axis=0).reshape(sides.shape)


def cholesky(matrix: Any) -> Cholesky | None:
    """Of a CSR matrix. None if it is not definite to rounding, or has no short cuts, as a tree."""
    graph = Graph(*(each.astype(np.int32, copy=False) for each in (matrix.indptr, matrix.indices)))
    order, bounds = dissected(graph)
    count, pivots = len(order), np.diff(bounds).astype(np.int64)
    rank, blocks = np.empty_like(order), np.arange(len(pivots), dtype=np.int32)
    rank[order] = np.arange(count, dtype=np.int32)
    block_of, border = blocks.repeat(pivots), np.zeros(len(blocks), np.int64)
    tree = fronts.Tree(order, rank, bounds, np.full_like(blocks, -1), border, blocks[:0])
    fronts.trace_borders(graph, tree, block_of, np.full_like(blocks, -1), border)
    widest = int((pivots + border).max())
    if widest > _WIDEST_FRONT * math.sqrt(count):
        return None
    starts = np.r_[0, border.cumsum()]
    tree = tree._replace(border_starts=starts, borders=np.empty(starts[-1], np.int32))
    fronts.trace_borders(graph, tree, block_of, np.full_like(blocks, -1), starts.copy())

    updates = border * (border + 1) // 2
    taken = np.bincount(tree.parent + 1, updates, len(blocks) + 1)[1:]
    # An odd number of cache lines in a row, or a column would fall into a few of the cache's sets.
    front = zeros(widest + fronts.STRIP + 1, (widest // WIDTH + 2 | 1) * WIDTH)
    stack = np.empty((1, int((updates - taken).cumsum().max()) + WIDTH))
    scratch = fronts.Scratch(front, stack, *np.empty((3, count), np.int32))
    factor = np.empty((1, (pivots * (pivots + 1) // 2 + pivots * border).sum() + WIDTH))
    is_definite = fronts.factorise(graph, matrix.data, tree, scratch, factor)
    return Cholesky(tree, factor, widest) if is_definite else None
