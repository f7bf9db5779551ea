"""One table, with a row for each particle and each node."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from sandbox.export.data.text import write_rows
from sandbox.files.escaping import as_cell
from sandbox.world import World

_HEADER = "time,name,id,x,y,z,vx,vy,vz,age,lifetime\n"
# Enough digits to give back the same float32, and the same float64.
_PARTICLE, _NODE = ",%d" + ",%.9g" * 8 + "\n", ",%d" + ",%r" * 6 + ",,\n"


def write(world: World, path: Path) -> None:
    write_series([world], path)


def write_series(states: Iterable[World], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(_HEADER)
        for world in states:
            for name, p in world.emitters.items():
                rows = np.column_stack([p.id, p.position, p.velocity, p.age, p.lifetime])
                write_rows(file, _row_prefix(world, name) + _PARTICLE, rows)
            for name, body in world.bodies.items():
                rows = np.column_stack([np.arange(len(body)), body.position, body.velocity])
                write_rows(file, _row_prefix(world, name) + _NODE, rows)


def _row_prefix(world: World, name: str) -> str:
    """The name is always quoted, as a spreadsheet may split at semicolons or tabs too."""
    cell = as_cell(name).replace('"', '""').replace("%", "%%")
    return f'{world.time!r},"{cell}"'
