"""How a scene offers itself in the window."""

from typing import Literal

from sandbox.schema.declarations import POSITIVE, REQUIRED, declare, param
from sandbox.schema.values import Name, Number, Switch, Text

ToolName = Literal[
    "select",
    "launch",
    "spray",
    "attract",
    "blow",
    "grab",
    "pin",
    "cut",
    "ball",
    "springs",
    "place",
    "ruler",
    "brush",
]


@declare
class Control:
    """A value that is shown first, under a plain label."""

    path: Text = param(REQUIRED, "Such as forces.air.wind, or forces.air.wind[0] for one part")
    label: Text = param("", "Absent means its key")


@declare
class Play:
    """None of this changes a run."""

    tool: ToolName = param("select", "The one that it opens with")
    emitter: Name | None = param(None, "What the launch tool bursts", refers_to=("emitters",))
    detonates: Switch = param(False, "Launch one of those that dies at once, for its children")
    replay: Number | None = param(
        None,
        "Start again after this; absent means once all is over",
        unit="s",
        limits=POSITIVE,
        slider=(1, 120),
        logarithmic=True,
    )
    controls: tuple[Control, ...] = param((), "Its main controls")
