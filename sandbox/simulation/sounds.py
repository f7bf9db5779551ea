"""What events sound like."""

from typing import Literal

from sandbox.schema.declarations import NOT_NEGATIVE, SHARE, declare, param
from sandbox.schema.values import Number

Voice = Literal["launch", "boom", "crackle", "pop", "patter", "knock", "click"]


@declare
class BaseSound:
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


@declare
class Sound(BaseSound):
    """A synthesised sound, where something happens to a particle."""

    voice: Voice = param("boom", "What it sounds like")
    on: Literal["death", "birth", "collision"] = param("death", "What sets it off")


@declare
class BodySound(BaseSound):
    """A synthesised sound, where a body is hit, or where a spring or a joint of it breaks."""

    voice: Voice = param("knock", "What it sounds like")
    on: Literal["collision", "tear"] = param("collision", "What sets it off")
    full_speed: Number = param(
        2.0,
        "Softer hits are quieter, and the softest are silent",
        unit="m/s",
        limits=NOT_NEGATIVE,
        slider=(0, 20),
    )
