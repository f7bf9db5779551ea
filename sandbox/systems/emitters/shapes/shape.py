"""What a shape is: a function that gives one new particle an offset from the centre, and a normal.

It reads the shape's values from a small record. `place_each` is the loop around it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Annotated, Any, NamedTuple, Protocol

import numpy as np

from sandbox.colliders.collider import Collider
from sandbox.compute.arrays import Array, Layout, Table32
from sandbox.compute.jit import by_address, inline
from sandbox.compute.particles import POSITION, VELOCITY
from sandbox.geometry import outlines
from sandbox.maths import rotations
from sandbox.maths.random import rng_for
from sandbox.maths.vec import Vec, store
from sandbox.schema.declarations import Kind, declare, param
from sandbox.schema.values import Vector

SURFACE_HELP = "Only on the surface, not through the volume"

# Each kind uses some of these. Lengths are in metres.
SHAPE_DATA = np.dtype(
    [
        ("place", "i8"),  # The address of the kind's callback.
        ("size", "f8", 3),
        ("radius", "f8"),
        ("height", "f8"),
        ("lowest", "f8"),  # The least Y of a ball's normals.
        ("width", "f8"),
        ("growth", "f8"),  # m/s
        ("globe", "f8"),
        ("spokes", "i8"),
        ("sites", "i8", 3),  # Of a box's lattice, along each side.
        ("table", "i8", 3),  # Where its triangles are, or a figure's places.
        ("origin", "f8", 3),  # Of what carries it, as the first of some births is made.
        ("velocity", "f8", 3),  # m/s
        ("spun", "f8", (3, 3)),  # The turn that its spin has given it by then.
        ("spin", "f8", 3),  # rad/s
        ("lift", "f8"),  # m along the normal
        ("surface", "?"),
        ("has_colors", "?"),  # Its table is a figure's, which tints the particles.
    ],
    align=True,
)
ShapeData = Annotated[Any, Layout(SHAPE_DATA, 0)]


class Births(NamedTuple):
    """Consecutive new particles in a pool."""

    first: int  # The index of the first.
    size: int
    first_id: int
    clock: float  # s: when the first is born, on the emitter's own clock
    spacing: float  # s from each to the next


class Birth(NamedTuple):
    """One new particle."""

    rng: np.uint64  # Shapes use channels 0 to 7.
    id: int
    clock: float  # s on the emitter's own clock
    elapsed: float  # s since the first of its `Births`


class Geometry(NamedTuple):
    fields: dict[str, Any]  # Of `SHAPE_DATA`.
    reach: float  # m: the radius of a sphere around it
    table: Array | None = None  # What `fields` has the address of.
    carrier: Collider | None = None  # What it is fixed to, if not the emitter.


class _Callback(Protocol):
    @staticmethod
    def place(shape: ShapeData, pool: Table32, births: Births, stream: int) -> None: ...


call_place = by_address(_Callback.place)


@declare
class Shape(Kind, ABC):
    """A kind's one kernel is its callback, `place`."""

    rotation: Vector = param((0.0, 0.0, 0.0), rotations.HELP, unit="°", slider=(-180, 180))

    @property
    @abstractmethod
    def sample(self) -> Callable[[ShapeData, Birth], tuple[Vec, Vec]]:
        """One new particle's offset from the centre, and its normal."""

    @abstractmethod
    def geometry(self, colliders: Mapping[str, Collider]) -> Geometry: ...

    @property
    def collider_name(self) -> str | None:
        """Of the one that it is taken from."""
        return None

    def reach_at(self, geometry: Geometry, clock: float) -> float:
        """Its reach in metres, at a time on the emitter's own clock."""
        return geometry.reach

    def outline(self) -> Array:
        """Segments, (n, 2, 3), before its rotation."""
        return outlines.NONE


@inline
def place_each(sample: Any, shape: ShapeData, pool: Table32, births: Births, stream: int) -> None:
    """Leave `sample(shape, birth)` in the position and velocity rows, for the launch to finish."""
    for k in range(births.size):
        number, elapsed = births.first_id + k, k * births.spacing
        birth = Birth(rng_for(stream, number), number, births.clock + elapsed, elapsed)
        offset, normal = sample(shape, birth)
        store(pool, POSITION, births.first + k, offset)
        store(pool, VELOCITY, births.first + k, normal)
