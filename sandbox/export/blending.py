"""Combining the render items that one actor lists in several copies of a world."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from sandbox.appearance.items import (
    Field,
    Geometry,
    Lines,
    Points,
    Posts,
    RenderItem,
    Rods,
    Surface,
    Text,
)
from sandbox.appearance.materials import VertexColors
from sandbox.appearance.skinned import Skinned
from sandbox.appearance.volumes import FLOW, SMOKE, HostVoxels, Volume
from sandbox.compute.arrays import Array
from sandbox.compute.buffers import Buffers

Items = Sequence[RenderItem]


def merge(copies: Sequence[Items]) -> Items:
    """The first copy's items, with the particles of all the copies in its `Points`."""
    return [
        _concatenated([each for each in (item, *others) if isinstance(each, Points)])
        if isinstance(item, Points)
        else item
        for item, *others in zip(*copies, strict=True)
    ]


def morph(own: Items, other: Items, share: float) -> tuple[Items, Items]:
    """Both lists, with each pair of items that match replaced by one `share` of the way across.

    A dissolve between their pictures then leaves no double image. Only an actor that is held
    together by the same links in both is morphed, and not if it has trails, which would part
    from their nodes. Volumes always are.
    """
    if list(map(type, own)) != list(map(type, other)):
        return own, other
    is_whole = _same_links(own, other) and not any(isinstance(item, Lines) for item in own)
    between = [
        _between(a, b, share) if is_whole or isinstance(a, Volume) else None
        for a, b in zip(own, other, strict=True)
    ]
    first, second = (
        [mixed or item for mixed, item in zip(between, items, strict=True)]
        for items in (own, other)
    )
    return first, second


def _concatenated(parts: list[Points]) -> Points:
    first = parts[0]
    buffers = Buffers(first.buffers.declared.values())
    buffers.extend(sum(part.count for part in parts))
    tables = [part.buffers.table[:, : part.count] for part in parts]
    np.concatenate(tables, axis=1, out=buffers.table[:, : buffers.count])
    trails = first.trails
    if trails:  # Each copy's ring is at its own turn.
        trails = trails._replace(latest=trails.length - 1)
        rings = [part.trails.unrolled(part.buffers)[::-1] for part in parts if part.trails]
        buffers["trail"][:] = np.concatenate(rings, axis=2).reshape(buffers["trail"].shape)
    fields = [part.field.on_host() for part in parts if part.field]
    field = Field.of(np.concatenate(fields, axis=1)) if fields else None
    return replace(first, storage=buffers, trails=trails, field=field)


def _same_links(own: Items, other: Items) -> bool:
    return any(
        len(a.links) and np.array_equal(a.links, b.links)
        for a, b in zip(own, other, strict=True)
        if isinstance(a, Geometry) and isinstance(b, Geometry)
    )


def _between(a: RenderItem, b: RenderItem, share: float) -> RenderItem | None:
    """None if the two do not match, element for element."""

    def mix(start: ArrayLike, end: ArrayLike) -> Array:
        mixed: Array = np.add(start, np.subtract(end, start) * share)
        return mixed

    match a, b:
        case Geometry(), Geometry():
            return replace(a, position=mix(a.position, b.position))
        case Surface(), Surface() if np.array_equal(a.faces, b.faces):
            material = a.material
            if isinstance(material, VertexColors) and isinstance(b.material, VertexColors):
                material = replace(material, colors=mix(material.colors, b.material.colors))
            if a.normals is not None and b.normals is not None:
                a = replace(a, normals=mix(a.normals, b.normals))
            return replace(a, vertices=mix(a.vertices, b.vertices), material=material)
        case Skinned(), Skinned() if len(a.bones) == len(b.bones):
            return replace(a, bones=mix(a.bones, b.bones))
        case Rods(), Rods() if len(a.ends) == len(b.ends):
            return replace(a, ends=mix(a.ends, b.ends), color=mix(a.color, b.color))
        case Posts(), Posts() if len(a.tops) == len(b.tops):
            return replace(a, tops=mix(a.tops, b.tops))
        case Text(), Text() if a.text == b.text:
            return replace(a, position=mix(a.position, b.position))
        case Points(), Points() if a.count == b.count:
            buffers = a.buffers.copy()
            for name in ("position", "previous"):
                buffers[name][:] = mix(a.buffers[name], b.buffers[name])
            return replace(a, storage=buffers)
        case Volume(), Volume() if a.voxels.resolution == b.voxels.resolution:
            return replace(a, voxels=_mixed_gas(a, b, share), bounds=mix(a.bounds, b.bounds))
    return None


def _mixed_gas(a: Volume, b: Volume, share: float) -> HostVoxels:
    """One fire of a shape between the two, where a dissolve would show both faintly."""
    (smoke, flow), (to_smoke, to_flow) = (
        (each.voxels.layer(SMOKE), each.voxels.layer(FLOW)) for each in (a, b)
    )
    mixed = flow + (to_flow - flow) * np.float32(share)
    # A plain mean would cool the tongues that only one has, and the fire would sink in mid-loop.
    squares = (1 - share) * flow[..., 3] ** 2 + share * to_flow[..., 3] ** 2
    mixed[..., 3] = np.copysign(np.sqrt(squares), mixed[..., 3])
    return HostVoxels((smoke + (to_smoke - smoke) * np.float32(share), mixed))
