"""A bounding volume hierarchy: which of many boxes does each of some others overlap?

The tree is complete and implicit. Node 1 is the root, and node k has the children 2k and 2k + 1.
Its shape is chosen once, and it is refitted as the boxes move. A box is its lowest corner and then
its highest.
"""

import math
from typing import NamedTuple

import numpy as np

from sandbox.compute.arrays import Array, IndexTable, Indices, Table64
from sandbox.compute.jit import inline, kernel


class Bvh(NamedTuple):
    leaves: Indices  # The item at each leaf, or -1. A power of two of them.
    boxes: Table64  # (2 × leaves, 6), by node


def bvh_of(centres: Array) -> Bvh:
    """Build a tree over items at `centres`, (n, 3), by median splits along the longest axis."""
    count = len(centres)
    size = 1 << max(count - 1, 0).bit_length()
    padded = np.full((3, size), np.nan)  # NaN sorts last, so the empty leaves stay together.
    padded[:, :count] = centres.T
    order = np.arange(size)[None]
    while order.shape[1] > 2:
        points = padded[:, order]
        sides = np.fmax.reduce(points, axis=2) - np.fmin.reduce(points, axis=2)
        along = points[sides.argmax(axis=0), np.arange(len(order))]
        order = np.take_along_axis(order, along.argsort(kind="stable"), axis=1)
        order = order.reshape(2 * len(order), -1)
    return Bvh(np.where(order < count, order, -1).ravel(), np.empty((2 * size, 6)))


def overlapping(bvh: Bvh, queries: Array, most: int = 2**62) -> Array:
    """(k, 2) pairs of a box in `queries`, (n, 6), and an item. At most `most` for each box."""
    found = np.empty((256 + 8 * len(queries), 2), np.int64)
    while (count := list_overlaps(bvh, queries, most, found)) >= len(found):
        found = np.empty((count + 1, 2), np.int64)
    return found[:count]


@kernel
def refit(bvh: Bvh, items: Table64) -> None:
    """Recompute every node's box from the items' boxes, (n, 6)."""
    leaves, boxes = bvh
    for leaf in range(len(leaves)):
        node, item = len(leaves) + leaf, leaves[leaf]
        for axis in range(3):
            boxes[node, axis] = items[item, axis] if item >= 0 else math.inf
            boxes[node, axis + 3] = items[item, axis + 3] if item >= 0 else -math.inf
    for node in range(len(leaves) - 1, 0, -1):
        for axis in range(3):
            boxes[node, axis] = min(boxes[2 * node, axis], boxes[2 * node + 1, axis])
            boxes[node, axis + 3] = max(boxes[2 * node, axis + 3], boxes[2 * node + 1, axis + 3])


@inline
def _overlap(a: Table64, i: int, b: Table64, j: int) -> bool:
    below = (a[i, 0] <= b[j, 3]) & (a[i, 1] <= b[j, 4]) & (a[i, 2] <= b[j, 5])
    return bool(below & (b[j, 0] <= a[i, 3]) & (b[j, 1] <= a[i, 4]) & (b[j, 2] <= a[i, 5]))


@kernel
def list_overlaps(bvh: Bvh, queries: Table64, most: int, found: IndexTable) -> int:
    """Write overlaps to `found`, and return their number, even if it exceeds `found`'s length."""
    leaves, boxes = bvh
    count, last = 0, len(found) - 1
    for query in range(len(queries)):
        node, before = 1, count
        while node and count - before < most:
            if _overlap(boxes, node, queries, query):
                if node < len(leaves):
                    node *= 2
                    continue
                row, item = min(count, last), leaves[node - len(leaves)]
                found[row, 0], found[row, 1] = query, item
                count += item >= 0
            while node & 1:  # Up past each right child, and then on to the sibling.
                node >>= 1
            node += node > 0
    return count
