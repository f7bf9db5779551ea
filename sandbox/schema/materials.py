"""The keys that say what any solid is made of. Colliders, bodies and particles share them."""

from typing import NamedTuple

from sandbox.schema.declarations import SHARE, declare, param
from sandbox.schema.values import Color, Number, Pair


class Pbr(NamedTuple):
    """A physically based material, in glTF's metallic-roughness model."""

    roughness: float
    metal: float = 0.0
    glow: float = 0.0


@declare
class PbrKeys:
    """Look"""

    roughness: Number | None = param(
        None, "From a mirror to matt, in place of any `shine`", limits=SHARE
    )
    metal: Number = param(0.0, "At 1 it has only reflections, in its own colour", limits=SHARE)
    glow: Number = param(
        0.0,
        "It gives off its colour this brightly, but lights nothing",
        limits=(0, 1e4),
        slider=(0, 20),
        advanced=True,
    )

    def pbr(self, shine: float = 0.0) -> Pbr | None:
        """None if no key asks for one. An absent roughness follows `shine`."""
        if self.roughness is not None:
            return Pbr(self.roughness, self.metal, self.glow)
        if self.metal or self.glow:
            return Pbr((1 - shine) * (1 - 0.6 * self.metal), self.metal, self.glow)
        return None


@declare
class Windows:
    """Rows of windows on a collider's upright faces, as on a building."""

    spacing: Pair = param(
        (3.0, 3.5), "Across and up", unit="m", limits=(1e-3, 1e6), slider=(0.5, 10)
    )
    lit: Number = param(0.4, "The share of them that are lit", limits=SHARE)
    color: Color = param("#ffcf8a", "Of their light")
    intensity: Number = param(1.0, "Of their light", limits=(0, 1e4), slider=(0, 10))
