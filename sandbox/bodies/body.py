"""What every kind of body declares, and what it builds."""

from abc import ABC, abstractmethod
from typing import Literal, NamedTuple

from sandbox.bodies import xpbd
from sandbox.core.arrays import Array
from sandbox.core.declarations import NOT_NEGATIVE, Kind, declare, param
from sandbox.core.things import Thing
from sandbox.core.values import Color, Integer, Number


class Structure(NamedTuple):
    """A body as built: n nodes and m springs."""

    position: Array  # (n, 3), m
    mass: Array  # (n,), kg
    pinned: Array  # (n,), bool
    springs: Array  # (m, 2), node indices
    rest_length: Array  # (m,), m
    stiffness: Array  # (m,), N/m
    damping: Array  # (m,), N s/m
    faces: Array  # (k, 3), node indices
    pattern: Array  # (n, 2): where each node is on the flat material, in m


@declare
class Body(Kind, Thing, ABC):
    kernels = (xpbd.solve,)
    color: Color = param("#c9453a", "Of its surface")
    radius: Number = param(
        0.02,
        "How far nodes keep from colliders",
        unit="m",
        limits=NOT_NEGATIVE,
        slider=(0, 0.3),
        advanced=True,
    )
    solver: Literal["xpbd"] = param("xpbd", "How it is stepped", advanced=True)
    substeps: Integer = param(
        12,
        "In each step. More are stiffer and slower",
        limits=(1, 1000),
        slider=(1, 50),
        advanced=True,
    )

    @abstractmethod
    def build(self) -> Structure: ...
