"""The shadows of particles whose look asks for them. Meshes, liquid and sand always cast theirs."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from sandbox.appearance.curves import curves_of
from sandbox.appearance.drawing import Ball, Bird, Quad, Ribbon, Strand, Streak, alignment_of
from sandbox.appearance.items import Points
from sandbox.appearance.look import Look
from sandbox.compute.arrays import Array
from sandbox.render.gpu import Shader
from sandbox.render.layers import Batch, Layer, ribbon_layer, strand_layer
from sandbox.render.quality import Quality
from sandbox.render.records import StyledPoints, is_oriented, texels_of
from sandbox.render.resident.records import GpuRecords
from sandbox.render.shadow_frustum import USUAL_REACH, Reach
from sandbox.render.styles import is_opaque

_QUAD = Shader("particle_shadow.vert", "particle_shadow.frag")
_RIBBON = Shader("ribbon_shadow.vert", "ribbon_shadow.frag")
_STRAND = Shader("strand.vert", "empty.frag", ("SHADOW_PASS",))
_BIRD = Shader("bird.vert", "empty.frag", ("SHADOW_PASS",))


class Caster(NamedTuple):
    records: Array | GpuRecords
    reach: Reach = USUAL_REACH


class _Packed(NamedTuple):
    layer: Layer
    batch: Batch[Any]
    reach: Reach


class ParticleShadows:
    """Solid particles go into the depth map, and the rest add to the optical depth of smoke."""

    def __init__(
        self,
        items: Iterable[StyledPoints],
        quality: Quality,
        pack: Callable[[Layer, str], Batch[Any] | None],
    ) -> None:
        self._opaque: list[_Packed] = []
        self._translucent: list[_Packed] = []
        for styled in items:
            look = styled[1].look
            layer = _layer_of(styled, quality) if look.shadows else None
            if layer and (batch := pack(layer, f"shadow {styled[0]}")):
                group = self._opaque if _is_solid(look) else self._translucent
                group.append(_Packed(layer, batch, _reach_of(look)))
        self.opaque, self.translucent = (
            [Caster(each.batch.records, each.reach) for each in group]
            for group in (self._opaque, self._translucent)
        )

    def draw_opaque(self) -> None:
        for layer, batch, _ in self._opaque:
            batch.draw(layer.shader, **layer.uniforms)

    def draw_translucent(self, map_side: int) -> None:
        for layer, batch, _ in self._translucent:
            batch.draw(layer.shader, map_side=map_side, **layer.uniforms)


def _is_solid(look: Look) -> bool:
    return isinstance(look.draw, Strand | Bird) or (isinstance(look.draw, Ball) and is_opaque(look))


def _layer_of(styled: StyledPoints, quality: Quality) -> Layer | None:
    """None if it casts none here. Added light covers nothing, and a decal lies in a surface."""
    look = styled[1].look
    match look.draw:
        case Strand() if segments := quality.strand_shadow_segments:
            return strand_layer(styled, _STRAND, segments).split_by_burning()[0]
        case Bird():
            return Layer([styled], _BIRD)
        case Ribbon() if look.blend == "alpha":
            return ribbon_layer(styled, _RIBBON)
        case Quad() | Streak() | Ball() if look.blend == "alpha":
            return None if alignment_of(look.draw) == "decal" else _quad_layer(*styled)
    return None


def _quad_layer(style: int, points: Points) -> Layer:
    drawing = points.look.draw
    shader = _QUAD.with_defines(
        *["OPAQUE"] * _is_solid(points.look),
        *["ORIENTED"] * is_oriented(points),
        *["ERODE"] * (isinstance(drawing, Quad) and drawing.erode > 0),
    )
    uniforms = {"record_texels": texels_of(points), "is_sphere": isinstance(drawing, Ball)}
    return Layer([(style, points)], shader, uniforms=uniforms)


def _reach_of(look: Look) -> Reach:
    seconds = look.draw.seconds if isinstance(look.draw, Strand | Ribbon) else 0.0
    return Reach(max(float(curves_of(look)[1].max()), 1.0), seconds)
