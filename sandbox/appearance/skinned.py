"""A render item for a large mesh that a few bones move."""

from dataclasses import dataclass
from typing import NamedTuple

from sandbox.compute.arrays import Array
from sandbox.maths import quaternions


class Skin(NamedTuple):
    """Each of its n vertices is fixed to one bone."""

    offset: Array  # (n, 3), m from its bone
    normal: Array  # (n, 3). Both sides of a face are lit by it.
    color: Array  # (n, 3)
    openness: Array  # (n,): the share of the sky's light that reaches it
    translucency: Array  # (n,): the share of sunlight that shows through. With 0 it is mottled.
    bone: Array  # (n,)
    triangles: Array  # (m, 3)


@dataclass(frozen=True, eq=False)
class Skinned:
    """It is lit, and casts shadows. Only the bones are uploaded for each picture."""

    skin: Skin  # It stays on the GPU for as long as this is the same object.
    bones: Array  # (k, 8): a position, a scale from 0 to 1, and a unit quaternion

    def vertices(self) -> Array:
        """(n, 3), m."""
        own = self.bones[self.skin.bone]
        posed: Array = own[:, :3] + quaternions.rotated(own[:, 4:], self.skin.offset) * own[:, 3:4]
        return posed
