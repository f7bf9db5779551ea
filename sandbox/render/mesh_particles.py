"""Drawing particles as lit meshes, and their shadows."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, cast

import moderngl

from sandbox.appearance.drawing import MeshParticle
from sandbox.appearance.items import Points
from sandbox.render.gpu import ResourceOwner, Shader, pbr_defines
from sandbox.render.layers import Batch, Layer
from sandbox.render.mesh_textures import MeshTextures, UploadedMesh
from sandbox.render.records import StyledPoints
from sandbox.schema.materials import Pbr

_LIT = Shader("mesh.vert", "mesh.frag", ("SHADOWS",))


class _Packed(NamedTuple):
    batch: Batch[Any]
    mesh: UploadedMesh
    shader: Shader
    radius: float  # m
    pbr: Pbr | None


class MeshParticleRenderer(ResourceOwner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._textures = self.own(MeshTextures(context))
        self._packed: list[_Packed] = []

    def prepare(
        self,
        items: Sequence[Points],
        shown: Sequence[StyledPoints],
        pack: Callable[[Layer, str], Batch[Any] | None],
    ) -> None:
        """Those that are `shown` are the meshes among all `items` that may have particles."""
        drawings = (points.look.draw for points in items)
        self._textures.keep_only(each for each in drawings if isinstance(each, MeshParticle))
        alike: dict[tuple[MeshParticle, float], list[StyledPoints]] = {}
        for styled in shown:
            key = cast(MeshParticle, styled[1].look.draw), styled[1].radius
            alike.setdefault(key, []).append(styled)
        self._packed = []
        for (drawing, radius), some in alike.items():
            mesh, pbr = self._textures[drawing], drawing.pbr(drawing.shine)
            shader = _LIT.with_defines(*pbr_defines(pbr))
            for layer in Layer(some, shader, mesh.topology).split_by_burning():
                if batch := pack(layer, f"meshes {len(self._packed)}"):
                    self._packed.append(_Packed(batch, mesh, layer.shader, radius, pbr))

    @property
    def batches(self) -> list[Batch[Any]]:
        return [each.batch for each in self._packed]

    def draw(self, shadow_pass: bool) -> None:
        for batch, mesh, shader, radius, pbr in self._packed:
            mesh.bind()
            own = shader.with_defines(*["SHADOW_PASS"] * shadow_pass)
            batch.draw(own, clearance=radius, pbr=pbr, **mesh.uniforms)
