"""The gases of a world, as grids and as rows of cells."""

import numpy as np

from sandbox.appearance.volumes import Volume
from sandbox.compute.arrays import Array
from sandbox.world.instant import Instant


def volumes_in(instant: Instant) -> dict[str, Volume]:
    """By the name of each gas that is enabled."""
    items, gases = instant.items, instant.scene.gases
    return {name: item for name in gases for item in items[name] if isinstance(item, Volume)}


def cell_size(volume: Volume) -> Array:
    """(3,) in metres."""
    size: Array = (volume.bounds[1] - volume.bounds[0]) / volume.voxels.resolution
    return size


def centres_of(volume: Volume, cells: Array) -> Array:
    """(n, 3) in metres, of cells that are numbered as in a flattened (nx, ny, nz) grid."""
    indices = np.column_stack(np.unravel_index(cells, volume.voxels.resolution))
    centres: Array = volume.bounds[0] + (indices + 0.5) * cell_size(volume)
    return centres
