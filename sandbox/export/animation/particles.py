"""Particles as they look at a moment between two steps."""

from functools import lru_cache

import numpy as np

from sandbox.appearance.curves import SAMPLES, curves_of, sample_index, sampled
from sandbox.appearance.drawing import Ball, Bird, Liquid, MeshParticle, Sand, Strand
from sandbox.appearance.items import FrameTime, Points
from sandbox.appearance.look import Look
from sandbox.compute import particles
from sandbox.compute.arrays import Array
from sandbox.export.animation.fabrics import png_of
from sandbox.export.animation.parts import Finish, Particles, Texture, TriangleMesh, Wires
from sandbox.export.animation.turns import UP, between, from_up, unit
from sandbox.geometry.mesh import Mesh
from sandbox.geometry.particle_shapes import SHAPES, ParticleShape
from sandbox.geometry.texturing import Texturing
from sandbox.maths import colors, quaternions
from sandbox.render.mesh_textures import corners_of, picture_of
from sandbox.schema.values import bounds

_STRAND_POINTS = 5
# It flies along +Z: its nose, its tail and the tips of its wings.
_BIRD = Mesh(
    np.array([(0, 0, 0.35), (0, 0, -0.1), (0.48, 0.12, -0.22), (-0.48, 0.12, -0.22)]),
    np.array([(0, 2, 1), (0, 1, 3)]),
)


def particles_of(points: Points, when: FrameTime) -> Particles:
    """Those that have been born by the time shown, placed as a picture places them."""
    buffers, look = points.buffers, points.look
    position, age = buffers["position"].T.astype(np.float64), buffers["age"][0]
    if when.lag:  # One born in the last step has flown for only part of it.
        share = np.minimum(when.lag / age.clip(1e-30, when.step), 1.0)[:, None]
        position = np.where(
            age[:, None] > 0, position + (buffers["previous"].T - position) * share, position
        )
    shown = np.flatnonzero((age >= when.lag) & np.isfinite(position).all(axis=1))
    ids = buffers["id"][0, shown] + np.uint32(points.seed or 0)
    velocity = buffers["velocity"].T[shown]
    tint, size = curves_of(look)
    at = sample_index(age[shown] - when.lag, buffers["lifetime"][0, shown])
    shape = orientation = None
    if isinstance(look.draw, MeshParticle):
        shape = _model(look.draw)
        orientation = _orientation(points, look.draw, shown, ids, when.lag)
    elif isinstance(look.draw, Bird):
        shape = TriangleMesh(*_BIRD, Finish(), _BIRD.vertex_normals())
        x, y, z = velocity.T
        angles = [-np.arctan2(y, np.hypot(x, z)), np.arctan2(x, z), 0 * x]
        orientation = quaternions.from_angles(np.degrees(np.column_stack(angles)))
    return Particles(
        ids,
        position[shown],
        velocity,
        _own_colors(points)[shown] * tint[at, :3],
        np.minimum(buffers["opacity"][0, shown] * tint[at, 3], 1),
        buffers["size"][0, shown] * size[at],
        look.draw,
        shape.finish if shape else _finish(look),
        look.blend == "add" and not shape,
        shape,
        orientation,
    )


def strands_of(points: Points) -> Wires:
    """Each is its particle's whole flight, under the forces at its root."""
    buffers, look = points.buffers, points.look
    assert isinstance(look.draw, Strand) and points.field  # noqa: PT018
    share = np.linspace(0, 1, _STRAND_POINTS)
    field, time = points.field.on_host().T[:, None], share[:, None] * look.draw.seconds
    z = np.maximum(field[..., 3:] * time, 1e-5, dtype=np.float64)  # See maths/flight.py.
    reach = -np.expm1(-z) / z * time
    bend = (time - reach) * time / z
    root, velocity = buffers["position"].T[:, None], buffers["velocity"].T[:, None]
    (tint, size), at = curves_of(look), sample_index(share, np.ones(1))
    widths = (buffers["size"] * buffers["opacity"]).T * size[at] * tint[at, 3] * (1 - share**2)
    shown = buffers["age"][0] >= 0
    path = root + velocity * reach + field[..., :3] * bend
    tints = _own_colors(points)[:, None] * tint[at, :3]
    return Wires(path[shown], widths[shown], tints[shown], Finish())


def _own_colors(points: Points) -> Array:
    """(n, 3), before the curve over life."""
    buffers, look = points.buffers, points.look
    color: Array = colors.BYTE_TO_LINEAR[colors.unpacked(buffers["color"][0])] * look.intensity
    if look.color_by_speed:
        top = max(look.color_by_speed[-1][0], 1e-9)
        speed = np.nan_to_num(np.linalg.norm(buffers["velocity"], axis=0))
        at = (np.minimum(speed, top) / top * (SAMPLES - 1)).astype(int)
        color = color * sampled(look.color_by_speed, top, 3)[at]
    return color


def _finish(look: Look) -> Finish:
    match look.draw:
        case Ball(shine=shine) if look.blend == "alpha":
            is_opaque = bounds(look.opacity)[0] == 1 and not look.opacity_over_life
            return Finish(is_blended=not is_opaque).shaded(shine)
        case Liquid():
            return Finish(roughness=0.2)
        case Sand():
            return Finish()
    return Finish(is_lit=False, is_blended=True)


@lru_cache(maxsize=64)
def _model(drawing: MeshParticle) -> TriangleMesh:
    texture = None
    if model := drawing.file:
        texturing = model.content.texturing
        corners = corners_of(ParticleShape(model.content), texturing)
        if picture := picture_of(model):
            paint = next(each for each in texturing.paints if each.picture is picture.content)
            texture = Texture(png_of(picture.content), paint.repeats, paint.cutoff or 0.0)
    else:
        corners = corners_of(SHAPES[drawing.shape](), Texturing())
    distinct, faces = np.unique(corners, axis=0, return_inverse=True)
    vertices, normals, tints = distinct[..., :3].swapaxes(0, 1)
    uv = corners[:, :2, 3].reshape(-1, 3, 2) if texture else None
    finish = Finish(texture=texture, metal=drawing.metal).shaded(drawing.shine)
    return TriangleMesh(vertices, faces.reshape(-1, 3), finish, normals, uv, tints)


def _orientation(
    points: Points, drawing: MeshParticle, shown: Array, ids: Array, lag: float
) -> Array:
    """(n, 4), by the rules of `pose.glsl`, though with other random numbers."""
    buffers, random = points.buffers, _randoms(ids, 8)
    pose = buffers["pose"].T[shown].astype(np.float64)
    settled, normal = pose[:, particles.SETTLED], pose[:, particles.CONTACT : particles.SETTLED]
    if drawing.align == "normal":
        normal = np.where(normal.any(axis=1, keepdims=True), normal, buffers["normal"].T[shown])
    normal = unit(normal)
    airtime = np.maximum(pose[:, particles.AIRTIME] - lag * (settled == 0), 0)
    start = np.interp(random[0], (0, 1), bounds(points.look.angle))
    spin = np.interp(random[1], (0, 1), bounds(points.look.spin))
    angle = np.radians(start + spin * airtime)[:, None]
    if drawing.align != "tumble":
        heading = pose[:, particles.HEADING : particles.AIRTIME]
        toward = from_up(heading if drawing.align == "velocity" else normal)
        return quaternions.product(toward, quaternions.from_vector(UP * angle))
    tumble = quaternions.from_vector(unit(random[2:5].T - 0.5) * angle)
    turn = quaternions.product(tumble, quaternions.from_angles(360 * random[5:].T))
    thinnest = (np.ptp(_model(drawing).vertices, axis=0) * (1, 0.999, 1)).argmin()
    face = quaternions.rotated(turn, np.eye(3)[thinnest])
    face *= np.where((face * normal).sum(axis=1, keepdims=True) < 0, -1, 1)
    share = (settled**2 * (3 - 2 * settled))[:, None]
    return quaternions.product(between(face, unit(face + (normal - face) * share)), turn)


def _randoms(ids: Array, count: int) -> Array:
    """(count, n), from 0 to 1."""
    bits = ids * np.uint32(count) + np.arange(1, count + 1, dtype=np.uint32)[:, None]
    for factor in (0x9E3779B1, 0x85EBCA6B, 0xC2B2AE35):
        bits = (bits ^ bits >> 15) * np.uint32(factor)
    shares: Array = bits / 2**32
    return shares
