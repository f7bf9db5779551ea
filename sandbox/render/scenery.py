"""A scene's colliders and marks, as render items."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from sandbox.appearance.items import Lines, RenderItem, Surface, Text
from sandbox.appearance.materials import Matte
from sandbox.colliders.collider import Collider
from sandbox.colliders.mesh import MeshCollider
from sandbox.geometry.gltf_materials import ModelMaterial
from sandbox.geometry.mesh import Mesh
from sandbox.maths import colors
from sandbox.scene.document import Scene
from sandbox.schema.materials import Pbr

_MATT = 0.85  # A roughness.


class _Turned(NamedTuple):
    collider: Collider
    source: Mesh  # In its own frame.
    mesh: Mesh


class ColliderItems:
    """Keeps each collider's mesh for as long as the collider is unchanged."""

    def __init__(self) -> None:
        self._meshes: dict[str, _Turned] = {}

    def of(
        self, colliders: Mapping[str, Collider], time: float, transparent: bool = False
    ) -> list[RenderItem]:
        items: list[RenderItem] = []
        cached, self._meshes = self._meshes, {}
        for name, collider in colliders.items():
            if not (collider.enabled and collider.visible):
                continue
            if isinstance(collider, MeshCollider) and collider.backdrop:
                items += () if transparent else _backdrop_items(collider, time)
                continue
            offset, spun = collider.centre(time), collider.spun(time)
            if (outline := collider.outline()) is not None:
                color = colors.linear(collider.color)
                items.append(Lines(outline @ (spun @ collider.turn()).T + offset, color))
                continue
            self._meshes[name] = turned = _turned(collider, cached.get(name))
            mesh, material = turned.mesh, _material(collider)
            surface = Surface(*mesh, material, mesh, is_rigid=True, offset=offset, turn=spun)
            is_shadowless = isinstance(collider, MeshCollider) and not collider.shadows
            items.append(replace(surface, casts_shadow=False) if is_shadowless else surface)
        return items


def mark_items(scene: Scene) -> Iterator[RenderItem]:
    for mark in scene.marks.values():
        if mark.enabled:
            color = colors.linear(mark.color)
            yield Lines(mark.segments(), color)
            yield from (Text(*words, color) for words in mark.words())


def _backdrop_items(collider: MeshCollider, time: float) -> Iterator[Surface]:
    """One-sided, so that a camera which swings out through a wall still sees in."""
    offset, turn = collider.centre(time), collider.spun(time) @ collider.turn()
    for mesh, own in collider.file.content.parts(collider.scale):
        yield Surface(
            *mesh,
            _material(collider, own),
            mesh,
            is_rigid=True,
            offset=offset,
            turn=turn,
            casts_shadow=collider.shadows,
            is_one_sided=True,
        )


def _material(collider: Collider, own: ModelMaterial | None = None) -> Matte:
    if own is None:
        color = colors.linear(collider.color)
        return Matte(color, collider.mottle, collider.pbr(), collider.windows)
    # Gloss is costly to draw, and so rough a surface has none to be seen.
    is_matt = own.roughness > _MATT and not (own.metal or own.glow)
    pbr = None if is_matt else Pbr(own.roughness, own.metal, own.glow)
    return Matte(own.color, collider.mottle if own.roughness == 1 else 0.0, pbr)


def _turned(collider: Collider, last: _Turned | None) -> _Turned:
    if last and last.collider is collider:
        return last
    source, turn = collider.mesh(), collider.turn()
    if last and last.source is source and (last.collider.turn() == turn).all():
        return last._replace(collider=collider)
    return _Turned(collider, source, Mesh(source.vertices @ turn.T, source.triangles))
