"""Drawing `Points`, in each of the ways that a look can ask for."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import moderngl

from sandbox.appearance.drawing import (
    Ball,
    Bird,
    Drawing,
    Liquid,
    Picture,
    Ribbon,
    Sprite,
    Strand,
    Streak,
)
from sandbox.appearance.items import Points, Trails
from sandbox.appearance.look import Look
from sandbox.compute.arrays import Array
from sandbox.maths.vec import Vec
from sandbox.render import records, self_shadow
from sandbox.render.frame import RenderRequest, sun_direction
from sandbox.render.gpu import UNITS, ResourceOwner, assign
from sandbox.render.layers import Layer, draw_interleaved
from sandbox.render.liquid import LiquidRenderer
from sandbox.render.records import StyledPoints
from sandbox.render.stream import RecordStream
from sandbox.render.styles import Styles
from sandbox.render.targets import Targets
from sandbox.schema.values import bounds


class ParticleRenderer(ResourceOwner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._stream, self._styles = self.own(RecordStream(context)), self.own(Styles(context))
        self._plain: dict[tuple[str, ...], moderngl.Program] = {}
        self._rich = self.program("sprite.vert", "sprite.frag", "RICH", "STREAKS", "GROUND")
        self._ribbon = self.program("ribbon.vert", "ribbon.frag")
        self._ball = self.program("ball.vert", "ball.frag", "SHADOWS")
        self._strand = self.program("strand.vert", "strand.frag", "SHADOWS")
        self._bird = self.program("bird.vert", "bird.frag")

    def prepare(self, items: Sequence[Points], request: RenderRequest, targets: Targets) -> None:
        """An item's index is the number of its style, and seeds its particles' variations."""
        self._shot, self._targets = request, targets
        self._styles.use([points.look for points in items])
        self._by_drawing: dict[type[Drawing], list[StyledPoints]] = {}
        for style, points in enumerate(items):
            if points.count:
                self._by_drawing.setdefault(type(points.look.draw), []).append((style, points))

    @property
    def has_solids(self) -> bool:
        return bool(self._drawn_as(Strand, Bird))

    def draw_solids(self) -> None:
        if birds := self._drawn_as(Bird):
            self._stream.draw(self._bird, self._gather(birds), 4)
        segments = self._shot.quality.strand_segments
        assign(self._strand, segments=segments)
        for styled in self._drawn_as(Strand):
            rows = self._gather([styled], extra_texels=1)
            field = styled[1].field
            rows[:, records.WIDTH :] = 0 if field is None else field.T
            self._stream.draw(self._strand, rows, 2 * segments + 1)

    def draw_opaque_balls(self) -> None:
        if balls := [styled for styled in self._drawn_as(Ball) if _is_opaque(styled[1].look)]:
            # Sorted all the same, for their antialiased edges.
            self._stream.draw(self._ball, self._sorted(self._gather(balls), "balls"), 4)

    def draw_liquids(self) -> None:
        if liquids := self._drawn_as(Liquid):
            self._liquid.draw(self._gather(liquids), self._targets)

    @cached_property
    def _liquid(self) -> LiquidRenderer:
        return self.own(LiquidRenderer(self.context, self._stream))

    def draw_alpha_blended(self, near_solids: bool) -> None:
        """Far to near."""
        layers = [
            layer._replace(records=self._sorted(layer.records, str(number)))
            for number, layer in enumerate(self._layers("alpha", near_solids))
        ]
        draw_interleaved(layers, self._forward)

    def draw_additive(self) -> None:
        for layer in self._layers("add", near_solids=False):
            layer.draw(layer.records)

    def _layers(self, blend: str, near_solids: bool) -> Iterator[Layer]:
        """Each layer's records are overwritten by the next."""
        yield from self._sprite_layers(
            self._drawn_as(Sprite, Picture, Streak, blend=blend), blend, near_solids
        )
        for styled in self._drawn_as(Ribbon, blend=blend):
            if trails := styled[1].trails:
                yield self._ribbon_layer(styled, trails)
        if balls := [s for s in self._drawn_as(Ball, blend=blend) if not _is_opaque(s[1].look)]:
            yield self._layer(self._ball, self._gather(balls), 4)

    def _sprite_layers(
        self, sprites: list[StyledPoints], blend: str, near_solids: bool
    ) -> Iterator[Layer]:
        is_plain = self._styles.is_plain
        plain = [styled for styled in sprites if is_plain[styled[0]]]
        rich = [styled for styled in sprites if not is_plain[styled[0]]]
        if blend == "alpha" and (near_solids or rich):
            # One layer sorts exactly, and the rich program softens edges on solids.
            plain, rich = [], sprites
        if rich:
            rows, scene = self._gather(rich), self._shot.instant.scene
            if scene.sun and any(points.look.lit for _, points in rich):
                self_shadow.shade(rows, self._styles.shade, sun_direction(scene))
            self._targets.depth.use(UNITS["solid_depth"])
            yield self._layer(self._rich, rows, 4)
        if plain:
            yield self._layer(self._plain_for(plain), self._gather(plain), 4)

    def _plain_for(self, sprites: list[StyledPoints]) -> moderngl.Program:
        has_streaks = any(isinstance(points.look.draw, Streak) for _, points in sprites)
        has_ground = self._shot.instant.scene.ground is not None and not self._shot.transparent
        defines = ("STREAKS",) * has_streaks + ("GROUND",) * has_ground
        if defines not in self._plain:
            self._plain[defines] = self.program("sprite.vert", "sprite.frag", *defines)
        return self._plain[defines]

    def _ribbon_layer(self, styled: StyledPoints, trails: Trails) -> Layer:
        points = len(trails.position)
        rows = self._gather([styled], extra_texels=points)
        rows.reshape(len(rows), -1, 4)[:, 3:, :3] = trails.position.transpose(2, 0, 1)
        timing = {"newest": trails.newest, "interval": trails.interval}
        return self._layer(self._ribbon, rows, 2 * points + 2, points=points, **timing)

    def _layer(
        self, program: moderngl.Program, rows: Array, corners: int, **uniforms: Any
    ) -> Layer:
        def draw(part: Array) -> None:
            (self._targets.without_depth if program is self._rich else self._targets.scene).use()
            assign(program, **uniforms)
            self._stream.draw(program, part, corners)

        return Layer(rows, draw)

    def _drawn_as(self, *drawings: type[Drawing], blend: str | None = None) -> list[StyledPoints]:
        """The items that have particles and are drawn in one of these ways, by style."""
        found = sorted(chain.from_iterable(self._by_drawing.get(each, ()) for each in drawings))
        return [styled for styled in found if styled[1].look.blend == blend] if blend else found

    def _gather(self, batch: list[StyledPoints], extra_texels: int = 0) -> Array:
        instant, width = self._shot.instant, records.WIDTH + 4 * extra_texels
        return records.gather(batch, instant.when, instant.scheduler, width)

    def _sorted(self, rows: Array, purpose: str) -> Array:
        return records.far_to_near(rows, self._forward, purpose)

    @property
    def _forward(self) -> Vec:
        return Vec.of(self._shot.camera.axes[2])


def _is_opaque(look: Look) -> bool:
    fades = look.opacity_over_life or look.twinkle or bounds(look.opacity)[0] < 1
    return look.blend == "alpha" and not fades
