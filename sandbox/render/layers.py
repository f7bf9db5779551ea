"""Blending several sorted sets of particles that are drawn by different programs."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.maths.vec import Vec

_MAX_SLICES = 24


class Layer(NamedTuple):
    records: Array
    draw: Callable[[Array], None]


def draw_interleaved(layers: list[Layer], forward: Vec) -> None:
    """Draw layers, each sorted far to near, interleaved by depth.

    The order is exact while there are few switches. Past that it is exact between slices of depth.
    """
    if len(layers) < 2:
        for layer in layers:
            layer.draw(layer.records)
        return
    depths = [layer.records[:, :3] @ np.array(forward, np.float32) for layer in layers]
    layer_of = np.repeat(np.arange(len(layers)), list(map(len, depths)))
    layer_of = layer_of[np.argsort(-np.concatenate(depths), kind="stable")]
    switches = np.flatnonzero(np.diff(layer_of)) + 1
    cuts = switches[:: -(-len(switches) // _MAX_SLICES)]
    done = np.zeros(len(layers), int)
    for begin, end in pairwise([0, *cuts, len(layer_of)]):
        counts = np.bincount(layer_of[begin:end], minlength=len(layers))
        for layer, first, count in zip(layers, done, counts, strict=True):
            if count:
                layer.draw(layer.records[first : first + count])
        done += counts
