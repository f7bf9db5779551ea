"""The meshes that particles are drawn as. Each is a texture of corners, which `mesh.vert` reads."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import moderngl
import numpy as np

from sandbox.appearance.drawing import MeshParticle
from sandbox.compute.arrays import Array
from sandbox.geometry.creases import split_at_creases
from sandbox.geometry.particle_shapes import SHAPES, ParticleShape
from sandbox.geometry.textured_models import TexturedMesh
from sandbox.geometry.texturing import Paint, Texturing
from sandbox.maths import colors
from sandbox.render.gpu import UNITS, ResourceOwner
from sandbox.render.records import ORIENTED_TEXELS
from sandbox.render.stream import ROW_TEXELS
from sandbox.render.topology import MeshTopology, repeated
from sandbox.schema.assets import Asset

# A corner is three texels: its position and U, its normal and V, and its colour and this.
_UNTEXTURED, _TEXTURED, _CUT_OUT = range(3)
_Source = str | Asset[TexturedMesh]


class UploadedMesh(NamedTuple):
    texture: moderngl.Texture
    topology: MeshTopology
    uniforms: dict[str, Any]

    def bind(self) -> None:
        self.texture.use(UNITS["source"])


class MeshTextures(ResourceOwner):
    """Keeps a mesh on the GPU for as long as each frame has a drawing with it."""

    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._meshes: dict[_Source, UploadedMesh] = {}

    def __getitem__(self, drawing: MeshParticle) -> UploadedMesh:
        if (source := drawing.file or drawing.shape) not in self._meshes:
            self._meshes[source] = self._upload(source)
        return self._meshes[source]

    def keep_only(self, drawings: Iterable[MeshParticle]) -> None:
        for source in self._meshes.keys() - {each.file or each.shape for each in drawings}:
            texture, topology, _ = self._meshes.pop(source)
            self.discard(texture)
            self.discard(topology.buffer)

    def _upload(self, source: _Source) -> UploadedMesh:
        if isinstance(source, str):
            shape, texturing = SHAPES[source](), Texturing()
        else:
            shape, texturing = ParticleShape(source.content), source.content.texturing
        corners, which = np.unique(corners_of(shape, texturing), axis=0, return_inverse=True)
        row = repeated(which.reshape(-1, 3), len(corners), ROW_TEXELS // ORIENTED_TEXELS)
        topology = MeshTopology(len(corners), which.size, self.own(self.context.buffer(row)))
        texels = np.pad(corners.reshape(-1, 4), ((0, -3 * len(corners) % ROW_TEXELS), (0, 0)))
        size = ROW_TEXELS, len(texels) // ROW_TEXELS
        texture = self.own(self.context.texture(size, 4, texels, dtype="f4"))
        sides = np.ptp(corners[:, 0, :3], axis=0)
        thinnest = (sides * (1, 0.999, 1)).argmin()  # A tie goes to Y.
        uniforms = {
            "corners": len(corners),
            "half_sides": tuple(sides / 2),
            "thin_axis": tuple(np.eye(3)[thinnest]),
            "variety": shape.variety,
            "translucency": shape.translucency,
        }
        return UploadedMesh(texture, topology, uniforms)


def picture_of(model: Asset[TexturedMesh]) -> Asset[Array] | None:
    """A particle has one texture: its model's first."""
    picture = _first_picture(model.content.texturing)
    return None if picture is None else Asset(model.path, picture, model.modified)


def _first_picture(texturing: Texturing) -> Array | None:
    return next((each.picture for each in texturing.paints if each.picture is not None), None)


def corners_of(shape: ParticleShape, texturing: Texturing) -> Array:
    """(3m, 3, 4). Its box is centred, and has a longest side of 1."""
    mesh, shaded = shape.mesh, split_at_creases(shape.mesh)
    position = mesh.vertices[mesh.triangles]
    low, high = position.min(axis=(0, 1)), position.max(axis=(0, 1))
    corners = np.zeros((len(position), 3, 3, 4), np.float32)
    corners[:, :, 0, :3] = (position - (low + high) / 2) / (high - low).max()
    corners[:, :, 1, :3] = shaded.vertex_normals()[shaded.triangles]
    corners[:, :, 2, :3] = np.broadcast_to(shape.shade, len(mesh.vertices))[mesh.triangles, None]
    if texturing.uv is not None and texturing.paints:
        first = _first_picture(texturing)
        paints = np.array([_paint_texel(paint, first) for paint in texturing.paints])
        corners[:, :, :2, 3] = np.nan_to_num(texturing.uv)
        corners[:, :, 2] = paints[texturing.paint_of][:, None]
        corners[np.isnan(texturing.uv).any(axis=(1, 2)), :, 2, 3] = _UNTEXTURED
    return corners.reshape(-1, 3, 4)


def _paint_texel(paint: Paint, texture: Array | None) -> tuple[float, ...]:
    """Any other picture gives its mean colour."""
    color = np.array(paint.color or (1.0, 1.0, 1.0))
    if paint.picture is None:
        return (*color, _UNTEXTURED)
    if paint.picture is texture:
        return (*color, _CUT_OUT if paint.cutoff else _TEXTURED)
    mean = colors.BYTE_TO_LINEAR[paint.picture[::8, ::8, :3]].mean(axis=(0, 1))
    return (*color * mean, _UNTEXTURED)
