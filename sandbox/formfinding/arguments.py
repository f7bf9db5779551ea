"""Validation of the arrays that scripts pass. Each returns a copy, or raises `SandboxError`."""

import numpy as np
from numpy.typing import ArrayLike

from sandbox.compute.arrays import Array
from sandbox.errors import SandboxError
from sandbox.geometry.graphs import component_labels

_MAX_LISTED = 12


def finite(name: str, value: ArrayLike) -> Array:
    try:
        array = np.array(list(value) if isinstance(value, set | frozenset) else value, float)
    except (TypeError, ValueError) as error:
        raise SandboxError(f"{name}: expected numbers, in rows of one length") from error
    if not np.isfinite(array).all():
        raise SandboxError(f"{name}: expected finite numbers, got {array[~np.isfinite(array)][0]}")
    return array


def points(name: str, value: ArrayLike) -> Array:
    array = finite(name, value)
    if array.ndim != 2 or array.shape[1] != 3:
        raise SandboxError(f"{name}: expected rows of x, y and z, got the shape {array.shape}")
    return array


def one_or_each(name: str, value: ArrayLike, shape: tuple[int, ...]) -> Array:
    array = finite(name, value)
    if array.shape not in (shape, shape[1:]):
        one = "[x, y, z]" if shape[1:] else "one number"
        raise SandboxError(
            f"{name}: expected {one} for all, or {shape[0]} of them, got the shape {array.shape}"
        )
    return np.broadcast_to(array, shape)


def node_numbers(name: str, value: ArrayLike, count: int = 2**31) -> Array:
    array = finite(name, value)
    if array.size and np.asarray(value).dtype == bool:
        raise SandboxError(f"{name}: expected node numbers, not true and false")
    if (wrong := array[(array < 0) | (array >= count) | (array != np.floor(array))]).size:
        last = f"to {count - 1}" if count < 2**31 else "up"
        raise SandboxError(f"{name}: there is no node {wrong[0]:.12g}: they run from 0 {last}")
    return array.astype(np.int64)


def edge_list(value: ArrayLike, count: int = 2**31) -> Array:
    edges = node_numbers("edges", value, count)
    if edges.ndim != 2 or edges.shape[1] != 2 or not len(edges):
        raise SandboxError(f"edges: expected pairs of nodes, got the shape {edges.shape}")
    return edges


def anchor_list(value: ArrayLike, count: int = 2**31) -> Array:
    """In the order given, each once."""
    anchors = node_numbers("anchors", value, count).ravel()
    return anchors[np.sort(np.unique(anchors, return_index=True)[1])]


def loose_nodes(count: int, edges: Array, anchors: Array) -> Array:
    """The nodes that no path of edges joins to an anchor."""
    component = component_labels(count, edges)
    return np.flatnonzero(~np.isin(component, component[anchors]))


def refuse_loose(loose: Array) -> None:
    if len(loose):
        named = ", ".join(map(str, loose[:_MAX_LISTED]))
        more = f" and {len(loose) - _MAX_LISTED} more" * (len(loose) > _MAX_LISTED)
        raise SandboxError(f"no anchor holds these loose nodes: {named}{more}")
