from collections.abc import Iterator

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.editor import layout
from sandbox.editor.pointer import Pointer
from sandbox.editor.state import Selection
from sandbox.editor.tools.tool import Cursor, Tool
from sandbox.scene.document import SECTIONS

_HANDLE = 5  # points


class Select(Tool):
    name, key, icon = "select", "1", "\uf245"
    help = "Click a ring or a solid to select it, or a particle to see its forces. Drag to orbit."

    def options(self) -> list[str]:
        return ["move", "rotate"]

    def click(self, pointer: Pointer) -> None:
        bench, world = self.bench, self.bench.world
        near = [
            (float(np.linalg.norm(at - pointer.at)), thing) for thing, at in self._handles(pointer)
        ]
        bench.picked = None
        if near and min(near)[0] < 2 * _HANDLE:
            bench.selection = min(near)[1]
        elif pick := pointer.node(world) or pointer.particle(world):
            bench.picked = pick
            bench.selection = "bodies" if pick.name in world.bodies else "emitters", pick.name
        else:
            slack = 0.01 * pointer.lens.view.distance
            name = layout.collider_at(world, np.array(pointer.on_solid), slack)
            bench.selection = ("colliders", name) if name else None

    def cursor(self, pointer: Pointer) -> Cursor:
        return Cursor([(at, _HANDLE) for _, at in self._handles(pointer)])

    def _handles(self, pointer: Pointer) -> Iterator[tuple[Selection, Array]]:
        world = self.bench.world
        for section in SECTIONS[:3]:
            for name, thing in getattr(world.scene, section).items():
                if (
                    (placed := layout.anchor(thing))
                    and thing.enabled
                    and getattr(thing, "emits", True)
                ):
                    yield (
                        (section, name),
                        pointer.lens.project(layout.centre(placed[1], world.time))[0][0],
                    )
