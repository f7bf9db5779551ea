"""Each edge's force density, from the net's default and its overrides."""

from collections.abc import Iterable

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.errors import SandboxError
from sandbox.geometry.drawings.net import Net


def edge_densities(
    net: Net, q: float | Array, edge_q: float | None, by_layer: Iterable[tuple[str, float]]
) -> Array:
    """Each edge's q, (m,): that of its layer, or else of the edge cables, or else of all."""
    each = np.full(len(net.edges), q, float)
    if edge_q is not None:
        each[net.on_boundary] = edge_q
    for name, value in by_layer:
        if not (on_layer := net.edge_layers == net.layer_named(name)).any():
            raise SandboxError(f'the layer "{name}" has no lines of its own')
        each[on_layer] = value
    return each
