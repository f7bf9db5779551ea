"""The geometry in an actor's render items, for exports and framing."""

from collections.abc import Iterator, Sequence

import numpy as np

from sandbox.appearance.items import Geometry, Lines, Points, RenderItem, Rods, Surface
from sandbox.appearance.materials import RGB, VertexColors
from sandbox.compute.arrays import Array


def geometry_of(items: Sequence[RenderItem]) -> list[Points | Geometry]:
    """The `Geometry` among one actor's items or, if there is none, that of what it draws."""
    return [item for item in items if isinstance(item, Geometry)] or list(_drawn(items))


def _drawn(items: Sequence[RenderItem]) -> Iterator[Points | Geometry]:
    for item in items:
        match item:
            case Points(is_extra=False):
                yield item
            case Surface(material=material):
                color = material.colors if isinstance(material, VertexColors) else material.color
                yield Geometry(item.vertices + item.offset, faces=item.faces, color=color)
            case Rods(shape="ball"):
                yield Geometry(item.ends[:, 0], color=item.color, size=2 * item.radius)
            case Rods():
                yield _segments(item.ends, item.color, 2 * item.radius)
            case Lines():
                yield _segments(item.ends, item.color, 0.0)


def _segments(ends: Array, color: RGB | Array, size: float) -> Geometry:
    return Geometry(
        ends.reshape(-1, 3),
        edges=np.arange(2 * len(ends)).reshape(-1, 2),
        color=np.broadcast_to(color, (len(ends), 3)).repeat(2, axis=0),
        size=size,
    )
