"""The tool that selects objects and picks particles."""

from collections.abc import Iterator

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.editor import hierarchy, placement
from sandbox.editor.pointer import Pick, Pointer
from sandbox.editor.tools.tool import Cursor, Tool
from sandbox.schema.paths import Keys

_HANDLE_RADIUS = 5  # points
_WITH_HANDLES = ("forces", "colliders", "emitters", "effects", "gases")


class Select(Tool):
    name, key, icon = "select", "1", "\uf245"
    help = "Click a thing to select it, and to see the forces on it. Drag to orbit."

    def options(self) -> list[str]:
        return ["move", "rotate"]

    def click(self, pointer: Pointer) -> None:
        editor, world = self.editor, self.editor.world
        near = [(float(np.linalg.norm(at - pointer.at)), obj) for obj, at in self._handles(pointer)]
        editor.picked = None
        if near and min(near)[0] < 2 * _HANDLE_RADIUS:
            editor.select(min(near)[1])
        elif pick := pointer.node(world) or pointer.particle(world):
            editor.picked = pick
            editor.selection = hierarchy.owner_of(world.scene, pick.name)
        elif piece := pointer.piece(world):
            editor.selection = "bodies", piece.name
            editor.picked = Pick(piece.name, piece.number, piece.position)
        else:
            slack = 0.01 * pointer.viewport.view.distance
            name = placement.collider_at(world, np.array(pointer.on_surface), slack)
            editor.selection = ("colliders", name) if name else None
            if not name and (pick := pointer.gas(world)):
                editor.picked = pick
                editor.select(("gases", pick.name))

    def cursor(self, pointer: Pointer) -> Cursor:
        return Cursor([(at, _HANDLE_RADIUS) for _, at in self._handles(pointer)])

    def _handles(self, pointer: Pointer) -> Iterator[tuple[Keys, Array]]:
        world = self.editor.world
        for section in _WITH_HANDLES:
            for name, obj in getattr(self.editor.posed, section).items():
                if (
                    (placed := placement.anchor(obj))
                    and obj.enabled
                    and getattr(obj, "emits", True)
                ):
                    for inner, table in {(): placed[1], **placement.parts_of(obj)}.items():
                        centre = placement.centre(table, world.time)
                        yield (section, name, *inner), pointer.viewport.project(centre)[0][0]
