"""Gases as sparse OpenVDB grids, in version 224 of its file format.

A grid is a tree. Its leaves have 8³ voxels, a node above them 16³ leaves, and one above that 32³
nodes. The file has the masks of which children exist, depth first, and then each leaf's values.
"""

import hashlib
import struct
import uuid
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import BinaryIO

import numpy as np

from sandbox.appearance.volumes import SMOKE, Volume
from sandbox.compute.arrays import Array
from sandbox.errors import SandboxError
from sandbox.export.data.volumes import cell_size, volumes_in
from sandbox.files.escaping import on_one_line
from sandbox.world import World, instant_of

# The names that renderers look for, with each one's type and role as USD has them.
GRIDS = {
    "density": ("float", "None"),
    "temperature": ("float", "None"),
    "fuel": ("float", "None"),
    "velocity": ("float3", "Vector"),
    "color": ("float3", "Color"),
}
# The magic number, the format's version, the library's, and that the grids have offsets.
_HEADER = struct.pack("<q3I?", 0x56444220, 224, 10, 0, True)
_ACTIVE_ONLY = 2  # The compression: only the values of active voxels are stored.
_REST_IS_BACKGROUND = b"\0"  # It comes before a node's values.
_LEAF, _NODES = 8, (32, 16)  # Children along a side, from the top.
_FAINTEST = 1e-6  # Smaller values are left out, as diffusion leaves a trace in every cell.


def expect_gases(world: World, output: Path) -> None:
    if not volumes_in(instant_of(world)):
        raise SandboxError(f"{output}: a VDB holds gases, and this scene has none: write a .usdc")


def write(world: World, path: Path) -> None:
    write_volumes(volumes_in(instant_of(world)), path)


def write_volumes(volumes: Mapping[str, Volume], path: Path) -> None:
    """With several, each grid's name begins with that of its gas, as in `air.density`."""
    with path.open("w+b") as file:
        file.write(_HEADER + bytes(36))
        file.write(_metadata({"creator": "Particle Sandbox"}))
        file.write(struct.pack("<I", len(GRIDS) * len(volumes)))
        taken = set[str]()
        for name, volume in volumes.items():
            prefix = f"{on_one_line(name)}." * (len(volumes) > 1)
            while prefix in taken:
                prefix = f"_{prefix}"
            taken.add(prefix)
            for grid, values in zip(GRIDS, _values_of(volume), strict=True):
                _write_grid(file, prefix, grid, values, volume)
        file.seek(0)
        # Its UUID follows from its contents, so that the same run gives the same bytes.
        identity = uuid.UUID(bytes=hashlib.file_digest(file, "sha256").digest()[:16], version=4)
        file.seek(len(_HEADER))
        file.write(str(identity).encode())


def _values_of(volume: Volume) -> Iterator[Array]:
    """Each (nx, ny, nz, channels), in the order of `GRIDS`."""
    grids = volume.grids()
    yield from (grids[key][..., None] for key in ("smoke", "temperature", "fuel"))
    yield grids["velocity"]
    smoke = volume.voxels.layer(SMOKE).transpose(2, 1, 0, 3)
    yield smoke[..., :3] / np.where(smoke[..., 3:] > _FAINTEST, smoke[..., 3:], np.inf)


def _write_grid(file: BinaryIO, prefix: str, name: str, values: Array, volume: Volume) -> None:
    channels, size = values.shape[3], cell_size(volume)
    kind = "float" if channels == 1 else "vec3s"
    file.write(_text(prefix + name) + _text(f"Tree_{kind}_5_4_3") + _text(""))
    file.write(bytes(24))  # Where the grid begins, where its values do, and where it ends.
    start = file.tell()
    notes = {"name": prefix + name, "class": "fog volume" if name == "density" else "unknown"}
    if name == "velocity":
        notes["vector_type"] = "contravariant relative"
    file.write(struct.pack("<I", _ACTIVE_ONLY) + _metadata(notes))
    affine = [volume.bounds[0] + size / 2, size, size, 1 / size, 1 / size**2, 0.5 / size]
    file.write(_text("ScaleTranslateMap") + np.array(affine, "<f8").tobytes())
    is_active: Array = abs(values).max(axis=3) > _FAINTEST
    masks = _blocks(is_active, _LEAF)
    leaves = _write_topology(file, masks, channels)
    middle = file.tell()
    for leaf in leaves:
        cells = tuple(slice(_LEAF * low, _LEAF * (low + 1)) for low in leaf)
        active = values[cells][is_active[cells]].astype("<f4")
        file.write(_bits(masks[leaf]) + _REST_IS_BACKGROUND + active.tobytes())
    end = file.tell()
    file.seek(start - 24)
    file.write(struct.pack("<3q", start, middle, end))
    file.seek(end)


def _write_topology(file: BinaryIO, masks: Array, channels: int) -> list[tuple[int, ...]]:
    """Returns the leaves that have any active voxel, in the order of the file."""
    lower = _blocks(masks.max(axis=(3, 4, 5)), _NODES[1])
    upper = _blocks(lower.max(axis=(3, 4, 5)), _NODES[0])
    tops, leaves = np.argwhere(upper.any(axis=(3, 4, 5))), []

    def children(level: Array, node: Array) -> Array:
        """Writes a node, which has no tiles, and gives the places of its children."""
        mask = level[tuple(node)]
        file.write(_bits(mask) + bytes(mask.size // 8) + _REST_IS_BACKGROUND)
        places: Array = node * len(mask) + np.argwhere(mask)
        return places

    file.write(struct.pack("<I", 1) + bytes(4 * channels) + struct.pack("<2I", 0, len(tops)))
    for top in tops:
        file.write(struct.pack("<3i", *top * _NODES[0] * _NODES[1] * _LEAF))
        for node in children(upper, top):
            for leaf in map(tuple, children(lower, node).tolist()):
                file.write(_bits(masks[leaf]))
                leaves.append(leaf)
    return leaves


def _blocks(grid: Array, side: int) -> Array:
    """(i, j, k, side, side, side), padded with zeros."""
    padded = np.pad(grid, [(0, -length % side) for length in grid.shape])
    i, j, k = np.array(padded.shape) // side
    return padded.reshape(i, side, j, side, k, side).transpose(0, 2, 4, 1, 3, 5)


def _bits(mask: Array) -> bytes:
    return np.packbits(mask, bitorder="little").tobytes()


def _text(words: str) -> bytes:
    return struct.pack("<I", len(encoded := words.encode())) + encoded


def _metadata(notes: Mapping[str, str]) -> bytes:
    entries = (_text(key) + _text("string") + _text(value) for key, value in notes.items())
    return struct.pack("<I", len(notes)) + b"".join(entries)
