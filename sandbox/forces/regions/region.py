"""What a region is: a weight for each position, 1 inside it and fading to 0 outside.

A region function is `function(params, position, real) -> weight`, in the same subset of Python as
a force function.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cache
from typing import Any

from sandbox.compute.arrays import Array, Table
from sandbox.compute.jit import Kernel, inline
from sandbox.forces.specialize import specialize
from sandbox.maths.precision import cast_record
from sandbox.maths.vec import Vec, load
from sandbox.schema.declarations import NOT_NEGATIVE, Kind, declare, param
from sandbox.schema.motion import Placed
from sandbox.schema.values import Number

RegionFunction = Callable[[Any, Vec, Any], float]


@declare
class Region(Kind, Placed, ABC):
    falloff: Number = param(
        0.0, "How far outside it the force fades out", unit="m", limits=NOT_NEGATIVE, slider=(0, 10)
    )

    @property
    @abstractmethod
    def function(self) -> RegionFunction:
        """The weight at one position."""

    @abstractmethod
    def parameters(self, time: float) -> tuple[Any, ...]:
        """The function's `params` at `time`."""

    @abstractmethod
    def outline(self) -> Array:
        """Segments, (n, 2, 3), around its position."""

    @property
    def inverse_falloff(self) -> float:
        """In 1/m. It is finite even for a hard edge."""
        return 1 / max(self.falloff, 1e-20)

    def confine(self, field: Table, part: Table, position: Table, time: float) -> None:
        """Add `part` to `field`, both (4, n), weighted by the region at each position, (3, n)."""
        region_kernel(self.function)(field, part, position, self.parameters(time))


@inline
def fade_out(distance: float, inverse_falloff: float, real: Any) -> float:
    """The weight at `distance` metres outside a region: a smoothstep from 1 down to 0."""
    t = min(max(distance * inverse_falloff, real(0)), real(1))
    weight: float = real(1) - t * t * (real(3) - real(2) * t)
    return weight


@cache
def region_kernel(function: RegionFunction) -> Kernel[..., None]:
    """The loop over a block, with `function` inlined so that it vectorises."""

    def apply(field: Table, part: Table, position: Table, params: Any) -> None:
        real = field.dtype.type
        narrowed = cast_record(params, real)
        for i in range(field.shape[1]):
            weight = function(narrowed, load(position, 0, i), real)
            for row in range(4):
                field[row, i] += part[row, i] * weight

    return specialize(apply, function)
