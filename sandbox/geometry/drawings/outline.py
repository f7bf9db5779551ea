"""The boundary of a net that has no faces."""

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.geometry.graphs import component_labels


def outer_edges(nodes: Array, edges: Array) -> Array:
    """(m,), bool: the edges around each component in its best-fit plane, except dangling ones."""
    centred = nodes - nodes.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1]
    plan = centred @ axes[:, 2] + 1j * (centred @ axes[:, 1])
    # Walk half-edges. Always taking the next turn traces each cell, and the outside.
    start, end = np.concatenate([edges, edges[:, ::-1]]).T
    order = np.lexsort((np.angle(plan[end] - plan[start]), start))
    degree = np.bincount(start, minlength=len(nodes))
    first, rank = degree.cumsum() - degree, np.argsort(order)
    back = np.roll(np.arange(len(start)), len(edges))
    following = order[first[end] + (rank[back] - first[end] - 1) % degree[end]]
    loop = component_labels(len(start), np.stack([np.arange(len(start)), following], axis=1))
    # Cells run anticlockwise, so the outside is the loop of the most negative area.
    area = np.bincount(loop, (plan[start].conj() * plan[end]).imag)[loop]
    component = component_labels(len(nodes), edges)[start]
    least = np.full(len(nodes), np.inf)
    np.minimum.at(least, component, area)
    one_way, other_way = (area == least[component]).reshape(2, -1)
    outer: Array = one_way != other_way
    return outer
