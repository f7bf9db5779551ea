"""A scene's colliders and marks, as render items."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sandbox.appearance.items import Lines, RenderItem, Surface, Text
from sandbox.appearance.materials import Matte
from sandbox.colliders.collider import Collider
from sandbox.geometry.mesh import Mesh
from sandbox.maths import colors
from sandbox.scene.document import Scene


class _Turned(NamedTuple):
    collider: Collider
    source: Mesh  # In its own frame.
    mesh: Mesh


class ColliderItems:
    """Keeps each collider's mesh for as long as the collider is unchanged."""

    def __init__(self) -> None:
        self._meshes: dict[str, _Turned] = {}

    def of(self, colliders: Mapping[str, Collider], time: float) -> list[RenderItem]:
        items: list[RenderItem] = []
        cached, self._meshes = self._meshes, {}
        for name, collider in colliders.items():
            if not (collider.enabled and collider.visible):
                continue
            offset, spun = collider.centre(time), collider.spun(time)
            color = colors.linear(collider.color)
            if (outline := collider.outline()) is not None:
                items.append(Lines(outline @ (spun @ collider.turn()).T + offset, color))
                continue
            self._meshes[name] = turned = _turned(collider, cached.get(name))
            mesh = turned.mesh
            material = Matte(color, collider.mottle, collider.pbr(), collider.windows)
            items.append(Surface(*mesh, material, mesh, is_rigid=True, offset=offset, turn=spun))
        return items


def mark_items(scene: Scene) -> Iterator[RenderItem]:
    for mark in scene.marks.values():
        if mark.enabled:
            color = colors.linear(mark.color)
            yield Lines(mark.segments(), color)
            yield from (Text(*words, color) for words in mark.words())


def _turned(collider: Collider, last: _Turned | None) -> _Turned:
    if last and last.collider is collider:
        return last
    source, turn = collider.mesh(), collider.turn()
    if last and last.source is source and (last.collider.turn() == turn).all():
        return last._replace(collider=collider)
    return _Turned(collider, source, Mesh(source.vertices @ turn.T, source.triangles))
