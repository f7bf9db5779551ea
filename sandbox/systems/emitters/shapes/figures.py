"""Text and images. Where a particle is born follows from its id, and not from the seed."""

from collections.abc import Mapping

import numpy as np

from sandbox.colliders.collider import Collider
from sandbox.compute.arrays import Table32
from sandbox.compute.jit import callback, inline, locate, table_at
from sandbox.geometry.figures.kinds import Flat, OfImage, OfText
from sandbox.geometry.figures.places import place_of
from sandbox.maths.vec import Vec
from sandbox.schema.declarations import declare, param
from sandbox.schema.values import Switch
from sandbox.systems.emitters.shapes.shape import (
    Birth,
    Births,
    Geometry,
    Shape,
    ShapeData,
    place_each,
)


@inline
def sample(shape: ShapeData, birth: Birth) -> tuple[Vec, Vec]:
    x, y, z = place_of(table_at(shape.table, np.float32), birth.id, np.float64)
    return Vec(x * shape.size[0], y * shape.size[1], z * shape.size[2]), Vec(0.0, 0.0, 1.0)


@callback
def place(shape: ShapeData, pool: Table32, births: Births, stream: int) -> None:
    place_each(sample, shape, pool, births, stream)


def _geometry_of(shape: Flat, has_colors: bool) -> Geometry:
    places, extent = shape.figure
    fields = {"table": locate(places), "size": shape.cell, "has_colors": has_colors}
    return Geometry(fields, float(np.linalg.norm(extent * shape.cell)) / 2, places)


@declare
class TextShape(OfText, Shape):
    """The ink of some text, which stands in XY. Its normal is +Z, from where it is read."""

    sample = staticmethod(sample)
    kernels = (place,)

    def geometry(self, colliders: Mapping[str, Collider]) -> Geometry:
        return _geometry_of(self, has_colors=False)


@declare
class ImageShape(OfImage, Shape):
    """Part of an image, which stands in XY. Its normal is +Z, from where it is seen."""

    sample = staticmethod(sample)
    kernels = (place,)
    inherit_color: Switch = param(True, "Multiply each particle's colour by its pixel's")

    def geometry(self, colliders: Mapping[str, Collider]) -> Geometry:
        return _geometry_of(self, self.inherit_color)
