"""Turning what a picture would draw into the parts of a frame."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from sandbox.appearance.drawing import Ball, Strand
from sandbox.appearance.items import Instances, Points, Posts, RenderItem, Rods, Surface
from sandbox.appearance.materials import Fabric, Matte, VertexColors
from sandbox.appearance.skinned import Skinned
from sandbox.colliders.collider import Collider
from sandbox.colliders.mesh import MeshCollider
from sandbox.compute.arrays import Array
from sandbox.export.animation import fabrics, particles
from sandbox.export.animation.parts import (
    Camera,
    Finish,
    Frame,
    Part,
    Particles,
    PartKey,
    Pieces,
    TriangleMesh,
    Wires,
)
from sandbox.export.animation.turns import from_up
from sandbox.export.data.volumes import volumes_in
from sandbox.geometry.mesh import Mesh
from sandbox.geometry.primitives import geodesic_sphere
from sandbox.maths import colors, quaternions
from sandbox.scene.view import View
from sandbox.world import Instant

_ROLES = {TriangleMesh: "surface", Pieces: "pieces", Particles: "points", Wires: "wires"}
_FEW_BALLS = 16  # So many, such as pendulums' bobs, are objects of their own. More are particles.
_BALL = geodesic_sphere(1.0, 3)
_COIL_TURNS, _COIL_WIRE = 11, 0.14  # As they are drawn. The wire's radius is a share of the coil's.


def frame_of(instant: Instant, view: View) -> Frame:
    parts: dict[PartKey, Part] = {}
    for name, items in instant.items.items():
        seen = Counter[str]()
        for part in _parts_of(items, instant):
            role = _ROLES[type(part)]
            parts[PartKey(name, role, seen[role], is_main=not seen)] = part
            seen[role] += 1
    for name, collider in instant.colliders.items():
        is_backdrop = isinstance(collider, MeshCollider) and collider.backdrop
        if collider.enabled and collider.visible and collider.outline() is None and not is_backdrop:
            parts[PartKey(name, "collider")] = _collider(collider, instant.time)
    shown = {key: part for key, part in parts.items() if len(part)}
    return Frame(shown, _camera(view), volumes_in(instant))


def _parts_of(items: Iterable[RenderItem], instant: Instant) -> Iterator[Part]:
    """Lines, text and lights have no surface, and are left out."""
    for item in items:
        match item:
            case Points(is_extra=False) if isinstance(item.look.draw, Strand):
                yield particles.strands_of(item)
            case Points(is_extra=False):
                yield particles.particles_of(item, instant.when)
            case Surface():
                yield _surface(item)
            case Skinned(skin=skin):
                normals = quaternions.rotated(item.bones[skin.bone, 4:], skin.normal)
                yield TriangleMesh(
                    item.vertices(), skin.triangles, Finish(), normals, colors=skin.color
                )
            case Instances(mesh=mesh):
                tints = np.broadcast_to(item.color, item.position.shape).copy()
                finish = Finish().shaded(item.shine, item.pbr, tints)
                shape = TriangleMesh(mesh.vertices, mesh.triangles, finish, mesh.normals)
                yield Pieces(shape, item.position, item.orientation, tints)
            case Rods():
                yield _rods(item)
            case Posts() if ground := instant.scene.ground:
                yield from map(_rods, item.rods(ground.height))


def _surface(item: Surface) -> TriangleMesh:
    vertices, faces = item.vertices @ item.turn.T + item.offset, item.faces
    if item.normals is None:
        normals = Mesh(vertices, np.asarray(faces, np.int64)).vertex_normals()
    else:
        normals = item.normals @ item.turn.T
    match item.material:
        case Matte(color=color, pbr=pbr):
            return TriangleMesh(vertices, faces, Finish(color).shaded(0, pbr), normals)
        case VertexColors(colors=tints, shine=shine, pbr=pbr):
            finish = Finish().shaded(shine, pbr, tints)
            return TriangleMesh(vertices, faces, finish, normals, colors=tints)
        case Fabric() as fabric:
            uv = fabrics.uv_of(fabric, faces)
            return TriangleMesh(vertices, faces, fabrics.finish_of(fabric), normals, uv)


def _rods(item: Rods) -> Pieces | Particles | Wires:
    count = len(item.ends) if item.radius else 0
    ends, tints = item.ends[:count], np.broadcast_to(item.color, (len(item.ends), 3))[:count]
    finish = Finish().shaded(item.shine, item.pbr, tints)
    width, ones = 2 * item.radius, np.ones(count)
    if item.shape == "ball" and len(item.ends) <= _FEW_BALLS:
        shape = TriangleMesh(_BALL.vertices * item.radius, _BALL.triangles, finish, _BALL.vertices)
        return Pieces(shape, ends[:, 0], np.tile(quaternions.IDENTITY, (count, 1)), tints)
    if item.shape == "ball":
        centres, ids = ends[:, 0], np.arange(count)
        return Particles(ids, centres, 0 * centres, tints, ones, width * ones, Ball(), finish)
    wires = Wires(ends, np.full((count, 2), width), tints[:, None].repeat(2, axis=1), finish)
    return _coiled(wires, item.radius) if item.shape == "coil" else wires


def _coiled(straight: Wires, radius: float) -> Wires:
    along = np.linspace(0, 1, 8 * _COIL_TURNS + 1)
    angle = 2 * np.pi * _COIL_TURNS * along
    out = radius * (np.minimum(along, 1 - along) * 2 * _COIL_TURNS).clip(0, 1)
    around = np.column_stack([out * np.cos(angle), 0 * out, out * np.sin(angle)])
    along[1:-1] = 0.1 + 0.8 * along[1:-1]
    start, span = straight.points[:, :1], np.diff(straight.points, axis=1)
    points = start + span * along[:, None] + quaternions.rotated(from_up(span), around)
    widths = np.full(points.shape[:2], 2 * radius * _COIL_WIRE)
    tints = straight.colors[:, :1].repeat(len(along), axis=1)
    return replace(straight, points=points, widths=widths, colors=tints)


def _collider(collider: Collider, time: float) -> Pieces:
    mesh, tints = collider.mesh(), np.array([colors.linear(collider.color)])
    finish = Finish().shaded(0, collider.pbr(), tints)
    shape = TriangleMesh(mesh.vertices, mesh.triangles, finish, mesh.vertex_normals())
    orientation = quaternions.from_matrix(collider.spun(time) @ collider.turn())
    return Pieces(shape, np.array([collider.centre(time)]), orientation[None], tints)


def _camera(view: View) -> Camera:
    right, up, forward = (np.array(axis.to_list()) for axis in view.axes())
    orientation: Array = quaternions.from_matrix(np.column_stack([right, up, -forward]))
    eye = np.array(view.eye.to_list())
    return Camera(eye, orientation, view.fov, view.distance, view.is_orthographic)
