"""A scene's colliders and marks, as render items."""

from collections.abc import Iterator

from sandbox.appearance.items import Lines, RenderItem, Surface, Text
from sandbox.appearance.materials import Matte
from sandbox.colliders.collider import Collider
from sandbox.geometry.mesh import Mesh
from sandbox.maths import colors
from sandbox.scene.document import Scene


class ColliderItems:
    """Keeps each collider's mesh for as long as the collider is unchanged."""

    def __init__(self) -> None:
        self._meshes: dict[str, tuple[Collider, Mesh]] = {}

    def of(self, scene: Scene, time: float) -> list[RenderItem]:
        items: list[RenderItem] = []
        cached, self._meshes = self._meshes, {}
        for name, collider in scene.colliders.items():
            if not (collider.enabled and collider.visible):
                continue
            offset, color = collider.centre(time), colors.linear(collider.color)
            if (outline := collider.outline()) is not None:
                items.append(Lines(outline @ collider.turn().T + offset, color))
                continue
            is_unchanged = name in cached and cached[name][0] is collider
            mesh = cached[name][1] if is_unchanged else _rotated_mesh(collider)
            self._meshes[name] = collider, mesh
            material = Matte(color, collider.mottle)
            items.append(Surface(*mesh, material, topology=mesh, is_rigid=True, offset=offset))
        return items


def mark_items(scene: Scene) -> Iterator[RenderItem]:
    for mark in scene.marks.values():
        if mark.enabled:
            color = colors.linear(mark.color)
            yield Lines(mark.segments(), color)
            yield from (Text(*words, color) for words in mark.words())


def _rotated_mesh(collider: Collider) -> Mesh:
    vertices, triangles = collider.mesh()
    return Mesh(vertices @ collider.turn().T, triangles)
