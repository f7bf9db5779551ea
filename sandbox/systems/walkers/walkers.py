"""The declaration of a group of walkers."""

from typing import Annotated

from pydantic import AfterValidator

from sandbox.geometry import neighbours
from sandbox.schema.declarations import declare, param
from sandbox.schema.values import Integer, Number, Pair, Palette, Range, Switch, Vectors
from sandbox.simulation.intangible import IntangibleBody
from sandbox.systems.walkers import routes, steering, walls

_MOST_GOALS = 32
_WALKER_BYTES = 6000  # With its pairs in a dense crowd.


def _few_enough(goals: tuple[object, ...]) -> tuple[object, ...]:
    if len(goals) > _MOST_GOALS:
        raise ValueError(f"there are {len(goals):,}, and the limit is {_MOST_GOALS}")
    return goals


@declare
class Figure:
    """Look"""

    height: Number = param(1.72, "As drawn", unit="m", limits=(0.01, 100), slider=(0.5, 2.5))
    palette: Palette = param(
        ("#c8402c", "#e0a830", "#3870c0", "#40906c", "#e8e0d0"), "Each wears one of these"
    )


@declare
class Walkers(Figure, IntangibleBody):
    """People on level ground. They find their way round colliders, and avoid all other walkers."""

    type = "walkers"
    kernels = (
        *(walls.slide, walls.mark_walls, routes.sweep, steering.anticipate, steering.separate),
        *(neighbours.sort_into, neighbours.list_pairs),
    )
    count: Integer = param(20, "How many", limits=(1, 20_000), slider=(1, 500))
    size: Pair = param(
        (4.0, 4.0), "Where they start, along X and Z", unit="m", limits=(0, 1e4), slider=(0, 50)
    )
    goals: Annotated[Vectors, AfterValidator(_few_enough)] = param(
        ((5.0, 0.0, 0.0), (-5.0, 0.0, 0.0)),
        "Places in the world that each visits in turn; their heights do not matter",
        unit="m",
        limits=(-1e6, 1e6),
    )
    goal_size: Pair = param(
        (3.0, 3.0), "Of each goal, along X and Z", unit="m", limits=(0, 1e4), slider=(0, 20)
    )
    repeat: Switch = param(True, "After the last goal go on to the first, rather than stay")
    speed: Range = param(
        (1.1, 1.6), "At which each likes to walk", unit="m/s", limits=(0, 20), slider=(0, 4)
    )
    relaxation: Number = param(
        0.5,
        "The time that it takes to get up to speed",
        unit="s",
        limits=(0.01, 100),
        slider=(0.1, 2),
    )
    radius: Number = param(
        0.22, "The room that each takes", unit="m", limits=(0.01, 10), slider=(0.1, 0.6)
    )
    foresight: Number = param(
        3.0, "How far ahead they mind a collision", unit="s", limits=(0.01, 100), slider=(0.1, 5)
    )
    headway: Number = param(
        0.5,
        "The gap that each leaves to the one in front",
        unit="s",
        limits=(0, 100),
        slider=(0, 2),
    )

    @property
    def node_count(self) -> int:
        return self.count

    @property
    def estimated_bytes(self) -> int:
        return _WALKER_BYTES * self.count + routes.MOST_BYTES * len(self.goals)
