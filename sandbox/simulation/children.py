"""Births that an event asks for. Emitters and bodies both have them."""

from typing import Literal

from sandbox.schema.declarations import NOT_NEGATIVE, REQUIRED, SHARE, declare, param
from sandbox.schema.values import IntegerRange, Name, Number, Switch


@declare
class BaseChild:
    emitter: Name = param(REQUIRED, "Whose particles are born", refers_to=("emitters",))
    count: IntegerRange = param(1, "How many each time", limits=(0, 1e7), slider=(1, 500))
    probability: Number = param(1.0, "The chance each time", limits=SHARE)
    exclusive: Switch = param(
        False, "Of the children so marked, at most one answers each event", advanced=True
    )
    min_speed: Number = param(
        0.0,
        "Ignore softer collisions",
        unit="m/s",
        limits=NOT_NEGATIVE,
        slider=(0, 20),
        advanced=True,
    )
    inherit_color: Switch = param(False, "Multiply by the parent's colour", advanced=True)
    inherit_normal: Switch = param(
        False, "Turn its +Y to the surface that the parent hit, or was born on", advanced=True
    )


@declare
class Child(BaseChild):
    """Births in another emitter, where and when something happens to one of these particles."""

    on: Literal["death", "birth", "collision", "path", "burn"] = param("death", "What sets it off")
    rate: Number = param(
        30.0,
        "How often; only for `path`",
        unit="1/s",
        limits=(0, 1e5),
        slider=(1, 1000),
        logarithmic=True,
    )


@declare
class BodyChild(BaseChild):
    """Births in an emitter, where a body is hit, catches fire, or breaks a spring or a joint."""

    on: Literal["collision", "tear", "burn"] = param("collision", "What sets it off")
