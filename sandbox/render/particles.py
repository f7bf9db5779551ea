"""Drawing `Points`, in each of the ways that a look can ask for."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import cast

import moderngl

from sandbox.appearance.drawing import (
    Ball,
    Bird,
    Drawing,
    Liquid,
    MeshParticle,
    Picture,
    Quad,
    Ribbon,
    Sand,
    Sprite,
    Strand,
    Streak,
    alignment_of,
)
from sandbox.appearance.items import Points
from sandbox.appearance.look import Look
from sandbox.compute.arrays import Array
from sandbox.compute.buffers import ABSENT
from sandbox.compute.gpu.device import Device
from sandbox.maths.vec import ZERO
from sandbox.render import liquid, sand
from sandbox.render.frame import RenderRequest
from sandbox.render.gpu import UNITS, ResourceOwner, Shader, pbr_defines
from sandbox.render.layers import Batch, Layer, ribbon_layer, strand_layer
from sandbox.render.mesh_particles import MeshParticleRenderer
from sandbox.render.particle_shadows import Caster, ParticleShadows
from sandbox.render.records import StyledPoints, foam_row, is_oriented
from sandbox.render.resident.drawer import ResidentDrawer
from sandbox.render.resident.pools import pool_on
from sandbox.render.resident.records import GpuRecords
from sandbox.render.stream_drawer import StreamDrawer
from sandbox.render.styles import Styles, is_opaque
from sandbox.render.targets import Targets
from sandbox.schema.materials import Pbr

_RICH = Shader("sprite.vert", "sprite.frag", ("RICH", "STREAKS", "GROUND"))
_CARD = Shader("card.vert", "card.frag", ("SHADOWS",))
_RIBBON = Shader("ribbon.vert", "ribbon.frag")
_BALL = Shader("ball.vert", "ball.frag", ("SHADOWS",))
_STRAND = Shader("strand.vert", "strand.frag", ("SHADOWS",))
_BIRD = Shader("bird.vert", "bird.frag")


class ParticleRenderer(ResourceOwner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._styles, usual = self.own(Styles(context)), (_RICH, _RIBBON, _BALL, _STRAND, _BIRD)
        self._stream = self.own(StreamDrawer(context, self._styles, usual))
        self._meshes = self.own(MeshParticleRenderer(context))
        self._resident: ResidentDrawer | None = None

    def prepare(
        self,
        items: Sequence[Points],
        request: RenderRequest,
        targets: Targets,
        device: Device | None,
    ) -> None:
        """An item's index is the number of its style, and by default seeds its variations.

        Those that are on `device` are drawn from there.
        """
        self._device = device
        self._styles.use([points.look for points in items])
        if device and not self._resident:
            self._resident = self.own(ResidentDrawer(device))
        if self._resident:
            self._resident.trim()
        self.aim(request, targets)
        self._by_drawing: dict[type[Drawing], list[StyledPoints]] = {}
        for style, points in enumerate(items):
            if pool_on(device, points) or points.count:
                self._by_drawing.setdefault(type(points.look.draw), []).append((style, points))
        self._grains, self._drops = (
            self._batch(Sand, sand.GRAINS),
            self._batch(Liquid, liquid.SURFACE),
        )
        self._meshes.prepare(items, self._drawn_as(MeshParticle), self._packed)
        in_the_sun = self._drawn_as(*self._by_drawing) if request.instant.scene.sun else []
        self.shadows = ParticleShadows(in_the_sun, request.quality, self._packed)

    def aim(self, request: RenderRequest, targets: Targets) -> None:
        """Draw what was prepared from another camera, and into other targets."""
        self._shot, self._targets = request, targets
        self._stream.prepare(request)
        if self._resident:
            self._resident.aim(request, targets)

    @property
    def casters(self) -> list[Caster]:
        """Those for which the sun's depth map must have room."""
        batches = self._grains, self._drops, *self._meshes.batches
        return [Caster(batch.records) for batch in batches if batch] + self.shadows.opaque

    @property
    def has_liquid(self) -> bool:
        return self._drops is not None

    @property
    def has_solids(self) -> bool:
        return bool(self._drawn_as(Strand, Bird, MeshParticle))

    def measure_crowding(self) -> None:
        if self._grains:
            self._sand.measure_crowding(self._grains.draw, self._targets)

    def draw_solid_shadows(self) -> None:
        self._meshes.draw(shadow_pass=True)
        self.shadows.draw_opaque()
        if self._grains:
            self._sand.draw_shadow(self._grains.draw, self._targets)

    def draw_liquid_shadows(self) -> None:
        if self._drops:
            self._liquid.draw_shadow(self._drops.draw, self._targets)

    def draw_solids(self) -> None:
        self._meshes.draw(shadow_pass=False)
        for styled in self._drawn_as(Bird):
            self._draw(Layer([styled], _BIRD.with_defines(*self._shadow_defines([styled]))))
        for styled in self._drawn_as(Strand):
            layer = strand_layer(styled, _STRAND, self._shot.quality.strand_segments)
            self._draw(*layer.split_by_burning())

    def draw_sand(self) -> None:
        if self._grains:
            self._sand.draw(self._grains.draw, self._targets)

    def draw_opaque_balls(self) -> None:
        if balls := [styled for styled in self._drawn_as(Ball) if is_opaque(styled[1].look)]:
            # Sorted all the same, for their antialiased edges.
            layers = [each for layer in _ball_layers(balls) for each in layer.split_by_burning()]
            self._drawer_for(*layers).draw_sorted(layers, "balls", self._shot.forward)

    def draw_liquids(self) -> None:
        if self._drops:
            self._liquid.draw(self._drops.draw, self._shot, self._targets)

    def draw_whitewater(self) -> None:
        if self._drops and any(foam_row(each) != ABSENT for _, each in self._drawn_as(Liquid)):
            self._liquid.draw_whitewater(self._drops.draw)

    def draw_liquid_depth(self) -> None:
        if self._drops:
            self._targets.scene.use()
            self._liquid.draw_depth()

    @cached_property
    def _liquid(self) -> liquid.LiquidRenderer:
        return self.own(liquid.LiquidRenderer(self.context))

    @cached_property
    def _sand(self) -> sand.SandRenderer:
        return self.own(sand.SandRenderer(self.context))

    def _batch(self, drawing: type[Drawing], shader: Shader) -> Batch[Array | GpuRecords] | None:
        return self._packed(Layer(self._drawn_as(drawing), shader), drawing.type)

    def _packed(self, layer: Layer, purpose: str) -> Batch[Array | GpuRecords] | None:
        return self._drawer_for(layer).batch(layer, purpose) if layer.items else None

    def draw_decals(self, blend: str, near_solids: bool, veil: tuple[str, ...]) -> None:
        """The oldest first, so that no turn of the view changes which is on top."""
        decals = [s for s in self._drawn_as(Sprite, Picture, blend=blend) if _is_decal(s[1].look)]
        if decals:
            has_surfaces = near_solids or self._has_ground or self.has_solids
            layer = self._card_layer(decals)._replace(uniforms={"is_clipped": has_surfaces})
            layers = _finished(layer, veil)
            self._drawer_for(*layers).draw_sorted(layers, f"{blend} decals", ZERO)

    def draw_alpha_blended(self, near_solids: bool, veil: tuple[str, ...]) -> None:
        """Far to near."""
        layers = list(self._layers("alpha", near_solids, veil))
        self._drawer_for(*layers).draw_sorted(layers, "alpha", self._shot.forward)

    def draw_additive(self, near_solids: bool, veil: tuple[str, ...]) -> None:
        self.draw_decals("add", near_solids, veil)
        for layer in self._layers("add", near_solids, veil):
            self._draw(layer)

    def _draw(self, layer: Layer) -> None:
        self._drawer_for(layer).draw(layer)

    def _drawer_for(self, *layers: Layer) -> StreamDrawer | ResidentDrawer:
        items = (points for layer in layers for _, points in layer.items)
        if self._resident and any(pool_on(self._device, points) for points in items):
            return self._resident
        return self._stream

    def _layers(self, blend: str, near_solids: bool, veil: tuple[str, ...]) -> Iterator[Layer]:
        for layer in self._bare_layers(blend, near_solids):
            yield from _finished(layer, veil)

    def _bare_layers(self, blend: str, near_solids: bool) -> Iterator[Layer]:
        scene = self._targets.scene
        quads = self._drawn_as(Sprite, Picture, Streak, blend=blend)
        yield from self._sprite_layers(
            [s for s in quads if not is_oriented(s[1])], blend, near_solids
        )
        if cards := [s for s in quads if is_oriented(s[1]) and not _is_decal(s[1].look)]:
            yield self._card_layer(cards)
        for styled in self._drawn_as(Ribbon, blend=blend):
            has_image = cast(Ribbon, styled[1].look.draw).image is not None
            shader = _RIBBON.with_defines(*["IMAGE"] * has_image, *self._shadow_defines([styled]))
            if layer := ribbon_layer(styled, shader):
                yield layer._replace(target=scene)
        balls = [s for s in self._drawn_as(Ball, blend=blend) if not is_opaque(s[1].look)]
        yield from (layer._replace(target=scene) for layer in _ball_layers(balls))

    def _shadow_defines(self, items: list[StyledPoints], name: str = "SHADOWS") -> tuple[str, ...]:
        """For a shader that takes shadows only where they are asked for."""
        is_asked = self._shot.instant.scene.sun and any(each.look.shadows for _, each in items)
        return (name,) if is_asked else ()

    def _card_layer(self, cards: list[StyledPoints]) -> Layer:
        self._targets.depth.use(UNITS["solid_depth"])
        shader = _CARD.with_defines(*self._shadow_defines(cards, "UNLIT_SHADOWS"))
        return Layer(cards, shader, 4, {"is_clipped": False}, self._targets.without_depth)

    @property
    def _has_ground(self) -> bool:
        return self._shot.instant.scene.ground is not None and not self._shot.transparent

    def _sprite_layers(
        self, sprites: list[StyledPoints], blend: str, near_solids: bool
    ) -> Iterator[Layer]:
        is_plain, scene, targets = self._styles.is_plain, self._shot.instant.scene, self._targets
        plain = [styled for styled in sprites if is_plain[styled[0]]]
        rich = [styled for styled in sprites if not is_plain[styled[0]]]
        if blend == "alpha" and (near_solids or rich):
            # One layer sorts exactly, and the rich program softens edges on solids.
            plain, rich = [], sprites
        if rich:
            is_shaded = bool(scene.sun) and any(points.look.lit for _, points in rich)
            targets.depth.use(UNITS["solid_depth"])
            erodes = any(isinstance(p.look.draw, Quad) and p.look.draw.erode for _, p in rich)
            shader = _RICH.with_defines(*["ERODE"] * erodes, *self._shadow_defines(rich))
            yield Layer(rich, shader, target=targets.without_depth, is_shaded=is_shaded)
        if plain:
            has_streaks = any(isinstance(points.look.draw, Streak) for _, points in plain)
            defines = ("STREAKS",) * has_streaks + ("GROUND",) * self._has_ground
            layer = Layer(plain, _RICH._replace(defines=defines), target=targets.scene)
            may_be_hidden = (
                near_solids or self._has_ground or self.has_solids or self._drawn_as(Ball, Sand)
            )
            yield layer._replace(splats="among solids" if may_be_hidden else "in the open")

    def _drawn_as(self, *drawings: type[Drawing], blend: str | None = None) -> list[StyledPoints]:
        """The items that may have particles and are drawn in one of these ways, by style."""
        found = sorted(chain.from_iterable(self._by_drawing.get(each, ()) for each in drawings))
        return [styled for styled in found if styled[1].look.blend == blend] if blend else found


def _finished(layer: Layer, veil: tuple[str, ...]) -> list[Layer]:
    return layer._replace(shader=layer.shader.with_defines(*veil)).split_by_burning()


def _is_decal(look: Look) -> bool:
    return alignment_of(look.draw) == "decal"


def _ball_layers(balls: list[StyledPoints]) -> list[Layer]:
    """One for each material."""
    alike: dict[Pbr | None, list[StyledPoints]] = {}
    for styled in balls:
        drawing = cast(Ball, styled[1].look.draw)
        alike.setdefault(drawing.pbr(drawing.shine), []).append(styled)
    return [
        Layer(some, _BALL.with_defines(*pbr_defines(pbr)), uniforms={"pbr": pbr})
        for pbr, some in alike.items()
    ]
