"""The declaration of a track."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator

from sandbox import limits
from sandbox.errors import InvalidValueError
from sandbox.schema.declarations import LARGEST, REQUIRED, declare, param
from sandbox.schema.objects import MASSES, SceneObject
from sandbox.schema.values import Keyframes, Switch, Text

Easing = Literal["linear", "smooth", "step"]
Key = tuple[float, Any]  # A time, s, and a value.


def _in_time(keys: tuple[Key, ...]) -> tuple[Key, ...]:
    if len(keys) > limits.KEYS:
        raise ValueError(f"there are {len(keys):,}, and the limit is {limits.KEYS:,}")
    for number, (time, _) in enumerate(keys):
        if not 0 <= time <= LARGEST:
            expected = f"a key starts with seconds from 0 to {LARGEST:g}, not {time:g}"
            raise InvalidValueError((number,), expected)
    return keys


@declare
class Track(SceneObject):
    """Keyframes for one value. Before the first key and after the last, the value holds."""

    path: Text = param(REQUIRED, "Such as forces.air.wind, or forces.air.wind[0] for one part")
    keys: Annotated[Keyframes, AfterValidator(_in_time)] = param(
        REQUIRED,
        "Each is [seconds, value], in order of time",
        limits=(-MASSES[1], MASSES[1]),  # The widest of any value. Its own apply too.
    )
    easing: Easing = param("linear", "Smooth comes to rest at each key, and step jumps there")
    repeat: Switch = param(False, "At the last key, go back to time 0")
