"""What a force function takes and returns.

A force function is `function(params, particle, real) -> FieldValue`, for one particle. `params` is
a NamedTuple of floats, vectors and read-only tables. `real` is the precision: `real(2)` keeps a
constant from widening float32 arithmetic to float64.

Such a function keeps to what a shader can also say: assignments, `if`, `for` over a `range`,
arithmetic, fields by name, elements of tables, and calls of math and of other `@inline` functions.
"""

from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

import numpy as np

from sandbox.compute.arrays import Array, Layout
from sandbox.compute.jit import inline
from sandbox.maths.vec import Vec

MAX_DRAG_RATE = 1e12  # 1/s. Any more is just as instant, and could overflow.

Ids = Annotated[Array, Layout(np.uint32, 1)]


class Particle(NamedTuple):
    position: Vec  # m
    velocity: Vec  # m/s
    age: float  # s
    mass: float  # kg
    radius: float  # m
    charge: float  # C
    id: int  # An emitted particle's, or the number of a node or a piece.


class FieldValue(NamedTuple):
    """A force on one particle: dv/dt = acceleration - drag_rate * v."""

    acceleration: Vec  # m/s²
    drag_rate: float  # 1/s


ForceFunction = Callable[[Any, Particle, Any], FieldValue]


@inline
def linear_drag(rate: float, flow: Vec, real: Any) -> FieldValue:
    """dv/dt = rate * (flow - v). Outside kernels, `rate` may be an array."""
    limited = np.minimum(rate, real(MAX_DRAG_RATE))
    return FieldValue(flow * limited, limited)
