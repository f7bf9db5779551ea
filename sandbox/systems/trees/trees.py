"""The declaration of a stand of trees."""

from itertools import accumulate, takewhile
from operator import mul
from typing import Literal, Self

from pydantic import model_validator

from sandbox.errors import InvalidValueError
from sandbox.schema.declarations import SHARE, declare, param
from sandbox.schema.values import (
    Color,
    ColorRange,
    Integer,
    IntegerTriple,
    Name,
    Number,
    Pair,
    Range,
)
from sandbox.simulation.intangible import IntangibleBody
from sandbox.systems.trees.posing import drop_onto, pose

SEGMENTS = (9, 5, 2, 1)  # Of a trunk, a bough, a branch and a twig.
_MOST_NODES, _MOST_LEAVES = 1_000_000, 2_000_000
_NODE_BYTES, _LEAF_BYTES = 1500, 900  # With their mesh, while it is made.


@declare
class Foliage:
    """Look"""

    color: Color = param("#5a4634", "Of the bark")
    leaves: Integer = param(4000, "On each tree", limits=(0, 1e6), slider=(0, 10_000))
    leaf_size: Pair = param(
        (0.24, 0.15), "Length and width", unit="m", limits=(1e-4, 1e3), slider=(0.02, 1)
    )
    leaf_color: ColorRange = param(("#3f7020", "#86a82c"), "Each tree has its own from the range")


@declare
class Trees(Foliage, IntangibleBody):
    """Trees of one species, no two alike. Each branch is the path of a particle that sheds more."""

    type = "trees"
    kernels = (pose, drop_onto)
    count: Integer = param(1, "How many", limits=(1, 100_000), slider=(1, 100))
    size: Pair = param(
        (0.0, 0.0), "Of their plot, along X and Z", unit="m", limits=(0, 1e6), slider=(0, 100)
    )
    ground: Name | None = param(
        None, "What they stand on; absent means the level of `position`", refers_to=("colliders",)
    )
    height: Range = param((5.0, 7.0), "Of a trunk", unit="m", limits=(0.01, 1e3), slider=(1, 30))
    thickness: Number = param(
        0.04, "Of a trunk, as a share of its height", limits=(1e-4, 0.5), slider=(0.005, 0.1)
    )
    crown: Literal["round", "cone"] = param("round", "How the boughs shorten up the trunk")
    bare: Number = param(0.3, "The share of the trunk below the boughs", limits=(0, 0.95))
    spread: Number = param(
        0.4, "The longest bough, as a share of the height", limits=(0.01, 2), slider=(0.1, 0.8)
    )
    branches: IntegerTriple = param(
        (14, 5, 3),
        "Boughs on a trunk, branches on a bough, and twigs on a branch",
        limits=(0, 200),
        slider=(0, 30),
    )
    angle: Number = param(60.0, "Between a bough and the trunk", unit="°", limits=(0, 180))
    lift: Number = param(
        0.4, "How branches curve up; below 0 they droop", limits=(-5, 5), slider=(-2, 2)
    )
    gnarl: Number = param(0.4, "How crooked they are", limits=SHARE)
    frequency: Number = param(
        0.5,
        "At which a trunk of middle height sways. Higher is stiffer",
        unit="1/s",
        limits=(0.01, 1000),
        slider=(0.2, 3),
        logarithmic=True,
    )
    damping: Number = param(0.15, "A share of critical damping", limits=(0, 100), slider=(0, 1))
    grow: Number = param(
        0.0, "The time that they take to grow", unit="s", limits=(0, 1e9), slider=(0, 20)
    )

    @property
    def generations(self) -> tuple[int, ...]:
        """How many branches each has on it, for the trunk and on until there are none."""
        return tuple(takewhile(bool, self.branches))

    @property
    def branch_counts(self) -> list[int]:
        """Of each generation, in all the trees. The trunks come first."""
        return list(accumulate(self.generations, mul, initial=self.count))

    @property
    def node_count(self) -> int:
        return sum(n * (each + 1) for n, each in zip(self.branch_counts, SEGMENTS, strict=False))

    @property
    def estimated_bytes(self) -> int:
        return _NODE_BYTES * self.node_count + _LEAF_BYTES * self.count * self.leaves

    @model_validator(mode="after")
    def _is_within_limits(self) -> Self:
        for key, what, total, most in (
            ("branches", "nodes", self.node_count, _MOST_NODES),
            ("leaves", "leaves", self.count * self.leaves, _MOST_LEAVES),
        ):
            if total > most:
                excess = f"with a count of {self.count:,} that makes {total:,} {what}"
                raise InvalidValueError((key,), f"{excess}, and the limit is {most:,}")
        return self
