"""NumPy archives, with keys such as `spray.position`."""

import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import IO
from urllib.parse import quote

import numpy as np
from numpy.lib import format as npy

from sandbox.compute.arrays import Array
from sandbox.errors import SandboxError
from sandbox.export.data.volumes import volumes_in
from sandbox.world import World, instant_of, particles_of

_PARTICLE_ARRAYS = ("position", "velocity", "age", "lifetime", "id", "size", "opacity", "color")
_NODE_ARRAYS = ("position", "velocity", "orientation", "spin")
_BODY_ARRAYS = ("mass", "pinned", "springs", "tension", "faces")


def write(world: World, path: Path) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        _add(archive, [("time", np.array(world.time))])
        _add(archive, _arrays(particles_of(world), _PARTICLE_ARRAYS))
        _add(archive, _arrays(world.bodies, _NODE_ARRAYS + _BODY_ARRAYS))
        _add(archive, _grids(world))
        _add(archive, _bounds(world))


def write_series(states: Iterable[World], path: Path) -> None:
    """Each array is appended to its own temporary file, so memory holds only one state."""
    with tempfile.TemporaryDirectory(".part", ".", path.parent) as folder:
        columns: dict[str, _Column] = {}
        for number, world in enumerate(states):
            if number == 0:
                layout = _layout(world)
            elif changed := layout ^ _layout(world):
                raise SandboxError(
                    f'the run adds, removes or rebuilds "{min(changed)[0]}" by {world.time:g} s, '
                    "so its states do not stack in an NPZ: write a .csv or a .ply"
                )
            for key, rows in _rows(world, number):
                columns.setdefault(key, _Column(Path(folder, str(len(columns))))).extend(rows)
        with zipfile.ZipFile(path, "w") as archive:
            for key, column in columns.items():
                column.add_to(archive, key)
            _add(archive, _arrays(world.bodies, _BODY_ARRAYS))
            _add(archive, _bounds(world))


class _Column:
    def __init__(self, path: Path) -> None:
        self._path, self._length = path, 0

    def extend(self, rows: Array) -> None:
        self._length += len(rows)
        self._shape, self._type = rows.shape[1:], npy.dtype_to_descr(rows.dtype)
        with self._path.open("ab") as file:
            file.write(rows.tobytes())

    def add_to(self, archive: zipfile.ZipFile, key: str) -> None:
        shape = (self._length, *self._shape)
        with _entry(archive, key) as entry, self._path.open("rb") as file:
            header = {"descr": self._type, "fortran_order": False, "shape": shape}
            npy.write_array_header_1_0(entry, header)
            shutil.copyfileobj(file, entry)
        self._path.unlink()


def _layout(world: World) -> set[tuple[str, object]]:
    """The name and size of each thing that has the same rows in every state."""
    layout: set[tuple[str, object]] = {(name, len(body)) for name, body in world.bodies.items()}
    return layout | {
        (name, (*each.voxels.resolution,)) for name, each in volumes_in(instant_of(world)).items()
    }


def _rows(world: World, number: int) -> Iterator[tuple[str, Array]]:
    yield "time", np.array([world.time])
    yield from _arrays(particles_of(world), _PARTICLE_ARRAYS)
    for name, particles in particles_of(world).items():
        yield f"{name}.frame", np.full(len(particles), number, np.int32)
    for key, array in chain(_arrays(world.bodies, _NODE_ARRAYS), _grids(world)):
        yield key, array[None]


def _grids(world: World) -> Iterator[tuple[str, Array]]:
    for name, volume in volumes_in(instant_of(world)).items():
        yield from ((f"{name}.{key}", grid) for key, grid in volume.grids().items())


def _bounds(world: World) -> Iterator[tuple[str, Array]]:
    return (
        (f"{name}.bounds", volume.bounds) for name, volume in volumes_in(instant_of(world)).items()
    )


def _arrays(objects: Mapping[str, object], members: Iterable[str]) -> Iterator[tuple[str, Array]]:
    for name, obj in objects.items():
        own = (member for member in members if hasattr(type(obj), member))
        yield from ((f"{name}.{member}", getattr(obj, member)) for member in own)


def _add(archive: zipfile.ZipFile, arrays: Iterable[tuple[str, Array]]) -> None:
    for key, array in arrays:
        with _entry(archive, key) as entry:
            npy.write_array(entry, array, allow_pickle=False)


def _entry(archive: zipfile.ZipFile, key: str) -> IO[bytes]:
    """Open an archive member. Slashes are escaped, or unzipping would treat them as paths."""
    name = re.sub(r"[/\\\x00-\x1f]|%(?=[0-9A-F]{2})", lambda found: quote(found[0], ""), key)
    return archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True)
