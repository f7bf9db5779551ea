"""Nested dissection by levels (George and Liu, 1978). It needs the graph, and no coordinates.

A region is a run of `order`. A breadth-first search from one of its far ends sorts it into levels,
and a short level near the middle cuts it in two. The cut goes last, and each side is cut again.
"""

import math
from typing import NamedTuple

import numpy as np

from sandbox.compute.arrays import Array, IndexTable32, Indices32, unsigned
from sandbox.compute.jit import inline, kernel

_LEAF = 16  # Nodes in a region that is eliminated as one block.
_HUB_DEGREE = 64
_LEAST_SIDE = 0.25  # Of a region.


class Graph(NamedTuple):
    """The pattern of a symmetric CSR matrix."""

    starts: Indices32
    neighbours: Indices32


class _Search(NamedTuple):
    marks: Indices32  # By node. A search takes those of one mark, and gives them another.
    queue: Indices32
    levels: Indices32  # Where each starts in the queue.


def dissected(graph: Graph) -> tuple[Array, Array]:
    """The nodes in the order of elimination, and the bounds of each block of them in that."""
    count = len(graph.starts) - 1
    # A hub would bring its whole net within two levels, so hubs go last.
    is_hub = np.diff(graph.starts) > _HUB_DEGREE
    order = np.concatenate([np.flatnonzero(~is_hub), np.flatnonzero(is_hub)]).astype(np.int32)
    plain, is_first = count - int(is_hub.sum()), np.zeros(count + 1, np.int32)
    is_first[[plain, count]] = 1
    search = _Search(-is_hub.astype(np.int32), *np.empty((2, count + 2), np.int32))
    dissect(graph, order[:plain], is_first, search, np.empty((count + 1, 2), np.int32))
    return order, np.flatnonzero(is_first).astype(np.int32)


@kernel
def dissect(
    graph: Graph, order: Indices32, is_first: Indices32, search: _Search, regions: IndexTable32
) -> None:
    marks, queue, levels = search
    regions[0, 0], regions[0, 1] = 0, len(order)
    waiting, mark = 1, 0
    while waiting:
        waiting -= 1
        low, high = regions[waiting, 0], regions[waiting, 1]
        if high - low <= _LEAF:
            is_first[low] = 1
            continue
        old, end, parts = marks[order[low]], int(low), 0
        mark += 2
        for place in range(low, high):
            if end < high and marks[order[place]] == old:
                regions[waiting + parts, 0] = end
                end = levels[_spread(graph, search, order[place], end, mark - 1)]
                regions[waiting + parts, 1] = end
                parts += 1
        if parts > 1:
            for place in range(low, high):
                order[unsigned(place)] = queue[unsigned(place)]
            waiting += parts
            continue
        depth = _spread(graph, search, queue[high - 1], low, mark)
        near, far = _cut(graph, search, order, depth, mark)
        is_first[far] = 1
        regions[waiting, 0], regions[waiting, 1] = low, near
        regions[waiting + 1, 0], regions[waiting + 1, 1] = near, far
        waiting += 2


@inline
def _spread(graph: Graph, search: _Search, root: int, first: int, mark: int) -> int:
    """Queue all that `root` reaches, from `first` on, and return the number of levels."""
    marks, queue, levels = search
    old, head, tail, depth = marks[root], first, first + 1, 0
    queue[first], marks[root] = root, mark
    while head < tail:
        levels[depth], end = head, tail
        for place in range(head, end):
            node = unsigned(queue[unsigned(place)])
            for link in range(graph.starts[node], graph.starts[node + unsigned(1)]):
                other = unsigned(graph.neighbours[unsigned(link)])
                if marks[other] == old:
                    queue[unsigned(tail)], marks[other] = other, mark
                    tail += 1
        head, depth = end, depth + 1
    levels[depth] = tail
    return depth


@inline
def _cut(graph: Graph, search: _Search, order: Indices32, depth: int, mark: int) -> tuple[int, int]:
    """Order a region as its near side, its far side and the cut. Returns where the sides end."""
    marks, queue, levels = search
    low, high = levels[0], levels[depth]
    best, least = depth - 1, math.inf
    for level in range(1, depth - 1):
        before, after = levels[level] - low, high - levels[level + 1]
        cost = (levels[level + 1] - levels[level]) / (1.0 * before * after)
        if min(before, after) < _LEAST_SIDE * (high - low):
            cost = 1.0 + abs(before - after)
        if cost < least:
            best, least = level, cost
    for place in range(levels[best + 1], high):
        marks[unsigned(queue[unsigned(place)])] = -mark
    for place in range(low, levels[best]):
        order[unsigned(place)] = queue[unsigned(place)]
    near, far = levels[best], high
    for place in range(levels[best], levels[best + 1]):
        node, is_needed = queue[place], best == depth - 1
        for link in range(graph.starts[node], graph.starts[node + 1]):
            is_needed |= marks[unsigned(graph.neighbours[unsigned(link)])] == -mark
        if is_needed:
            far -= 1
            order[far], marks[node] = node, -1
        else:
            order[near] = node
            near += 1
    for place in range(far - near):
        order[unsigned(near + place)] = queue[unsigned(levels[best + 1] + place)]
    return near, far
