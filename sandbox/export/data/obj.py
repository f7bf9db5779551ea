"""Meshes, an object for each actor. A body's vertices are its nodes in order."""

from pathlib import Path

from sandbox.appearance.geometry import geometry_of
from sandbox.appearance.items import Geometry
from sandbox.export.data.text import write_rows
from sandbox.files.escaping import on_one_line
from sandbox.world import World, instant_of


def meshes_in(world: World) -> dict[str, list[Geometry]]:
    """By the name of each actor that is more than particles or a gas."""
    instant = instant_of(world)
    return {
        name: meshes
        for name, items in instant.items.items()
        if name not in instant.scene.gases
        and (meshes := [part for part in geometry_of(items) if isinstance(part, Geometry)])
    }


def write(world: World, path: Path) -> None:
    first = 1
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for name, meshes in meshes_in(world).items():
            file.write(f"o {on_one_line(name)}\ns 1\n")
            for mesh in meshes:
                write_rows(file, "v %r %r %r\n", mesh.position)
                write_rows(file, "f %d %d %d\n", mesh.faces + first)
                write_rows(file, "l %d %d\n", mesh.edges + first)
                first += len(mesh.position)
