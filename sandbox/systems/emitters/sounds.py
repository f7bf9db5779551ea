"""What an emitter's events sound like. Only the window plays them."""

from typing import Literal

from sandbox.schema.declarations import SHARE, declare, param
from sandbox.schema.values import Number

Voice = Literal["launch", "boom", "crackle", "pop", "patter"]


@declare
class Sound:
    """A synthesised sound, where something happens to a particle."""

    voice: Voice = param("boom", "What it sounds like")
    on: Literal["death", "birth", "collision"] = param("death", "What sets it off")
    volume: Number = param(0.7, "From where the camera aims", limits=SHARE)
    pitch: Number = param(1.0, "A factor", limits=(0.25, 4), logarithmic=True)
    gap: Number = param(
        0.08,
        "The least time between two",
        unit="s",
        limits=(0.02, 1e3),
        slider=(0.02, 5),
        logarithmic=True,
    )
