"""Volumes that no solver made."""

import numpy as np

from sandbox.appearance.volumes import HostVoxels, Volume, VolumeLook

PLAIN = {"density": 1, "detail": 0, "edge_fade": 0, "haze": 0}
CUBE = (-1, -1, -1), (1, 1, 1)


def gas(smoke, heat=0, velocity=(0, 0, 0), color=(0, 0, 0), bounds=CUBE, cells=(8, 8, 8), **look):
    """`smoke` and `heat` are numbers, or functions of x, y and z. Its extinction is `smoke`."""
    bounds = np.array(bounds, float)
    axes = (np.linspace(*ends, 2 * n + 1)[1::2] for ends, n in zip(bounds.T, cells, strict=True))
    centres = [each.T for each in np.meshgrid(*axes, indexing="ij")]
    layers = np.zeros((2, *cells[::-1], 4), np.float32)
    for layer, values in zip(layers, (smoke, heat), strict=True):
        layer[..., 3] = values(*centres) if callable(values) else values
    layers[0, ..., :3], layers[1, ..., :3] = layers[0, ..., 3:] * color, velocity
    return Volume(bounds, HostVoxels(tuple(layers)), VolumeLook(**PLAIN | look))
