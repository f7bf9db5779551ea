"""The names of what a material adds to a scene. They are all that says where it came from.

The third fan is `fan#3`, with parts such as `fan#3-stand`. What all fans share has the number 0.
"""

import re
from typing import NamedTuple

from sandbox.scene.document import Scene
from sandbox.scene.material import PLACEABLE
from sandbox.simulation.clock import ObjectId

_NAME = re.compile(r"([^#]+)#([0-9]{1,9})(?:-(.+))?")


class Copy(NamedTuple):
    material: str
    number: int

    def name_for(self, part: str) -> str:
        return f"{self.material}#{self.number}" + f"-{part}" * (part != self.material)


def copy_of(name: str) -> Copy | None:
    return Copy(found[1], int(found[2])) if (found := _NAME.fullmatch(name)) else None


def part_of(name: str) -> str:
    """The name that an object had in its material."""
    return found[3] or found[1] if (found := _NAME.fullmatch(name)) else name


def copies_in(scene: Scene) -> dict[Copy, list[ObjectId]]:
    """The objects of each. Those of one material are oldest first."""
    copies: dict[Copy, list[ObjectId]] = {}
    for section in PLACEABLE:
        for name in getattr(scene, section):
            if (copy := copy_of(name)) and copy.number:
                copies.setdefault(copy, []).append((section, name))
    return dict(sorted(copies.items()))
