"""One table, with a row for each particle, each node and each cell of a gas."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from sandbox.appearance.volumes import Volume
from sandbox.compute.arrays import Array
from sandbox.errors import SandboxError
from sandbox.export.data.text import write_rows
from sandbox.export.data.volumes import centres_of, volumes_in
from sandbox.files.escaping import as_cell
from sandbox.world import World, instant_of, particles_of

_HEADER = ("time", "name", "id", "x", "y", "z", "vx", "vy", "vz", "age", "lifetime")
_OF_GASES = ("smoke", "temperature", "fuel", "pressure")  # Only a scene with a gas has these.
# Enough digits to give back the same float32, and the same float64.
_PARTICLE, _NODE = ",%d" + ",%.9g" * 8, ",%d" + ",%r" * 6 + ",,"
_CELL = ",%d" + ",%.9g" * 6 + ",," + ",%.9g" * len(_OF_GASES)


def write(world: World, path: Path) -> None:
    write_series([world], path)


def write_series(states: Iterable[World], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        for number, world in enumerate(states):
            if number == 0:
                more = _OF_GASES if world.scene.gases else ()
                file.write(",".join(_HEADER + more) + "\n")
            elif world.scene.gases and not more:
                raise SandboxError(
                    f"the run adds a gas by {world.time:g} s, and the CSV has no columns for one: "
                    "write a .ply, or leave out --every"
                )
            end = "," * len(more) + "\n"
            for name, p in particles_of(world).items():
                rows = np.column_stack([p.id, p.position, p.velocity, p.age, p.lifetime])
                write_rows(file, _row_prefix(world, name) + _PARTICLE + end, rows)
            for name, body in world.bodies.items():
                rows = np.column_stack([np.arange(len(body)), body.position, body.velocity])
                write_rows(file, _row_prefix(world, name) + _NODE + end, rows)
            for name, volume in volumes_in(instant_of(world)).items():
                for rows in _cells(volume):
                    write_rows(file, _row_prefix(world, name) + _CELL + "\n", rows)


def _cells(volume: Volume) -> Iterator[Array]:
    """A layer at a time, as all the rows would take nearly as much memory as the gas."""
    grids = volume.grids()
    for x, velocity in enumerate(grids["velocity"]):
        values = [grids[key][x].ravel() for key in _OF_GASES]
        cells = np.arange(len(values[0])) + x * len(values[0])
        yield np.column_stack([cells, centres_of(volume, cells), velocity.reshape(-1, 3), *values])


def _row_prefix(world: World, name: str) -> str:
    """The name is always quoted, as a spreadsheet may split at semicolons or tabs too."""
    cell = as_cell(name).replace('"', '""').replace("%", "%%")
    return f'{world.time!r},"{cell}"'
