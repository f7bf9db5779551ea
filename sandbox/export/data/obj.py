"""Bodies as meshes, an object each, whose vertices are its nodes in order."""

from pathlib import Path

from sandbox.export.data.text import write_rows
from sandbox.files.escaping import on_one_line
from sandbox.world import World, instant_of


def write(world: World, path: Path) -> None:
    first = 1
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for name, system in instant_of(world).bodies.items():
            if not system.body.enabled:
                continue
            file.write(f"o {on_one_line(name)}\ns 1\n")
            write_rows(file, "v %r %r %r\n", system.state.position.T)
            write_rows(file, "f %d %d %d\n", system.solver_data.structure.faces + first)
            write_rows(file, "l %d %d\n", system.solver_data.threads + first)
            first += system.body.node_count
